"""The intrinsics that take several items of a vector at once."""

from kibitz.compiler.intrinsics import Intrinsic

ROW_LANES = 8  # a row is so many items from the start of a vector, loaded and stored as one

anything = Intrinsic("anything")  # not a function: as a part of a wanted tuple, it matches whatever is there
has_lanes = Intrinsic("has_lanes")  # (vector, value) -> whether an item equals the value just if their bits do
holds_bytes = Intrinsic("holds_bytes")  # (value) -> whether it is a list or tuple of ints from 0 to 255
holds_numbers = Intrinsic("holds_numbers")  # (value) -> whether it is a list or tuple of only ints, or of only bools
lane_count = Intrinsic("lane_count")  # (vector, is_long) -> how many items `equal_lanes` takes
equal_lanes = Intrinsic("equal_lanes")  # (vector, index, value, is_long) -> a bit for each item; any past the end
first_bytes = Intrinsic("first_bytes")  # (vector of bytes, index, count, is_filled) -> up to 7 of them, in a word
store_first_bytes = Intrinsic("store_first_bytes")  # (vector of 1 to 7 bytes, word)
may_repeat = Intrinsic("may_repeat")  # (function, vector) -> whether to rank an item twice is cheap and harmless
are_ranked_by_bits = Intrinsic("are_ranked_by_bits")  # (vector, value) -> whether a set's order is that of the bits
has_room_for_row = Intrinsic("has_room_for_row")  # (vector)
insert_by_lanes = Intrinsic("insert_by_lanes")  # (sorted vector of less than a row, value) -> the index that it gets
store_last = Intrinsic("store_last")  # (vector, index, item), unchecked; later items are lost
drop_item = Intrinsic("drop_item")  # (vector, index, the last index): the later items move down
copy_items = Intrinsic("copy_items")  # (to, at, source, start, count), within what is reserved; later items are lost
copy_reversed = Intrinsic("copy_reversed")  # likewise, last first, from another vector
