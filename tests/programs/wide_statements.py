"""Statements that the wide level adds."""

from tests.programs.templates import statements

ANYWHERE = """
    try:
        <block|try>
        <game>.note(dare(<int|try>))
    except Bust as <e:error>:
        <game>.note(<e>.args[0])

    try:
        for <x:T> in <list[T]>:
            if <bool|x,try>:
                raise Bust(<#x>)
            <block|x,try,loop>
    except Bust:
        <block>

    try:
        <game>.note(dare(<int|try>))
    except Bust:
        <block|guarded>
    else:
        <block|guarded>
    finally:
        <game>.note(<int>)

    <x:sym> = <sym>
    tally(f'{<x>} seen', <int>)

    tally(<word>)

    tally('offer', at=<sym> if <bool> else <int> % 3)

    if (<x:T> := <optional[T]>) is not None:
        <block|x>

    match <mixed>:
        case int(<x:int>):
            <block|x>
        case 'red' | 'blue':
            <block>

    match <beast>:
        case Wolf(size=<x:int>):
            <block|x>
        case Hare():
            <block>

    <v+list[fn]> = [lambda <x:int>: <x> * <i> for <i:int> in range(<few>)]

    <v+dict[sym,fn]> = {<sym>: <fn>, <sym>: <fn>}

    <i:iterator> = iter(<list[T]>)
    <v+T> = next(<i>, <T>)
    <w+list[T]> = list(<i>)

    for <x:T>, <y:U> in itertools.product(<list[T]>[:2], <list[U]>[:3]):
        <block|x,y,loop>

    for <x:T>, <y:T> in itertools.permutations(<list[T]>[:3], 2):
        <block|x,y,loop>

    for <x:T>, <y:T> in <iter[tuple[T,T]]>:
        <block|x,y,loop,calm>

    <v+optional[T]> = <dict[K,T]>.get(<K>)

    <v+list[tuple[K,int]]> = <counter[K]>.most_common()

    <v+list[row[K]]> = list(itertools.combinations(<list[K]>[:4], <few>))

    <v+list[T]> = list(itertools.chain.from_iterable(<list[list[T]]>))[:6]

    for <k:K>, <g:group> in itertools.groupby(<list[K]>[:]):
        <game>.note(<#k> * len(list(<g>)))

    for <k:K>, <n:int> in <counter[K]>.most_common(<few>):
        <block|k,n,loop>

    <v+dict[int,K]> = choose_together({<s>: <some[K]|s> for <s:int> in range(2)})

    <dice>.show(<seat>)

    <v+list[int]> = sorted(<dice>)
"""

CHANGES = """
    <a=counter[K]>[<K>] += <few>

    <a=counter[K]>.update(<list[K]>)

    <a=counter[K]>.subtract(<list[K]>)

    <a=defaultdict[K,int]>[<K>] -= <int>

    if len(<x:list[T]> := <a=defaultdict[K,list[T]]>[<K>]) < 8:
        <x>.append(<T>)

    <a=deque[T]>.append(<T>)

    <a=deque[T]>.appendleft(<T>)

    <a=deque[T]>.rotate(<index>)

    pass_round(<game>.hands, <index>)
    <pile>.show()

    if <p:pile> := <pile>:
        <p>.move(pick(<p>), <pile|calm>, bottom=<bool|calm>)

    if <game>.hands[0] or <game>.stock:
        <x:C> = <game>.stock.draw(<pile|calm>, refill=<game>.hands[0])
        <game>.note(<#x>)

    <pile>.move_all(<bag>)

    if <bag>:
        <game>.bag.draw(<pile|calm>)
"""

STATEMENTS = [
    *statements(ANYWHERE),
    *statements(CHANGES, needs="change"),
    *statements("if <bool>:\n    raise Bust(<int>)", needs="raise"),
    *statements("yield <R>\n\nyield from <list[R]>[:2]\n\nif <bool>:\n    return", needs="yield"),
]
