"""The intrinsics for objects. Each object may have named fields and a vector of items."""

from kibitz.compiler.intrinsics import Intrinsic

new = Intrinsic("new")  # (class, *items)
new_like = Intrinsic("new_like")  # (object) -> a shallow copy, of the same type
lend = Intrinsic("lend")  # (list) -> a copy, or the list itself if no strategy could change or keep it
address_of = Intrinsic("address_of")  # (object)
are_interned = Intrinsic("are_interned")  # (*values) -> whether their addresses compare as they do in a set
sorts_by_address = Intrinsic("sorts_by_address")  # (value) -> whether it is interned, and `<` gives that order too
copy_at = Intrinsic("copy_at")  # (object, the address of a copy that new_like made) -> that copy
load_field = Intrinsic("load_field")  # (object, name)
store_field = Intrinsic("store_field")  # (object, name, value)
has_field = Intrinsic("has_field")  # (object, name)
field_names = Intrinsic("field_names")  # (object) -> a tuple of the names that it may have
size = Intrinsic("size")  # (vector)
set_size = Intrinsic("set_size")  # (vector, size), within what is reserved
reserve = Intrinsic("reserve")  # (vector, capacity)
load = Intrinsic("load")  # (vector, index), unchecked
store = Intrinsic("store")  # (vector, index, item), unchecked
has_links = Intrinsic("has_links")  # (dict)
load_link = Intrinsic("load_link")  # (dict, index, which of LINKS): spare words that are no part of a position
store_link = Intrinsic("store_link")  # (dict, index, which of LINKS, number)
load_linked = Intrinsic("load_linked")  # (dict) -> how many entries can be looked up, and in which way
store_linked = Intrinsic("store_linked")  # (dict, number)
has_direct_table = Intrinsic("has_direct_table")  # (dict): spare bytes that are no part of a position
direct_mask = Intrinsic("direct_mask")  # (dict) -> one less than their number
load_direct = Intrinsic("load_direct")  # (dict, which of them)
store_direct = Intrinsic("store_direct")  # (dict, which of them, index)
