"""Closed word lists for reading and wording instructions. They hold grammar and everyday words, never a topic."""

import re
import sys
from functools import lru_cache

from reflectord.text.lexicon import lexicon
from reflectord.text.words import STOP_WORDS, is_cjk, stem, terms

VERBS = frozenset(
    """
    accept add adjust align allow analyse analyze annotate answer apologise apologize append apply archive ask assert
    assign assume attach audit avoid back batch be begin bind block branch break bring build bump bundle cache call
    cancel cap capture cast catch change check choose cite clarify clean clear clone close code collapse collect combine
    comment commit compare compile complete compress compute configure confirm connect consider continue convert copy
    count cover create cut debug declare define delete demonstrate deploy describe design disable discuss display do
    document double-check download draft drop duplicate edit emit enable encode encrypt end enforce ensure enter escape
    examine exclude execute exit expand explain export expose extend extract fail fetch fill filter find finish fit fix
    flag focus follow force format generate get give go grant group guard guess handle hardcode hash hide hit hold
    ignore implement import improve include indent inject inline insert inspect install introduce investigate keep kill
    label launch lead leave let limit link lint list load lock log look loosen lower maintain make map mark match
    measure mention merge migrate mirror mock modify move name note omit open optimise optimize order outline output
    overwrite parse pass paste patch pause pick pin place plan point port post prefer prefix prepare present preserve
    print proceed produce profile propose prove provide publish pull push put quit quote raise reach read rebase rebuild
    record redo reduce refactor reference reformat regenerate reinvent reject release rely remove rename render reorder
    repair repeat replace reply report reproduce request require rerun research reset resolve respect respond restart
    restore retry return reuse revert review rewrite roll round run sanitise sanitize save say scale scan scope search
    select send separate serve set share ship shorten show sign simplify skip sort specify spell split squash stage
    start state stay stick stop store stream strip stub submit suggest summarise summarize suppress swallow swap switch
    sync tag take talk target tell test think throw tick touch trace track translate treat trigger trim try turn type
    undo update upgrade upload use validate verify wait walk warn watch weaken wire work wrap write
    """.split()  # noqa: SIM905
)
_IRREGULAR = {
    "broke": "break", "built": "build", "did": "do", "done": "do", "gave": "give", "got": "get", "kept": "keep",
    "left": "leave", "made": "make", "ran": "run", "sent": "send", "took": "take", "wrote": "write", "doing": "do",
    "written": "write", "going": "go", "being": "be",
}  # fmt: skip
_BY_STEM = {stem(verb): verb for verb in sorted(VERBS)}

# Words that turn up in remarks on any subject, so that sharing one says little.
EVERYDAY = frozenset(
    stem(word)
    for word in """
    able above across actual add after against ago ahead already another anymore anyone anyway anywhere arent around ask
    away awesome back bad because before below best better between big bit both bring broken bug call cant care change
    code come continue cool correct couldnt couple current day debug different done down earlier easy either end enough
    error etc everybody everyone everything everywhere exact excellent exist fail failure far feel few figure file find
    fine first fix follow forget free full future get give go goes going gone good got great guess happen hasnt havent
    help hmm hold hour id idea ill inside issue keep kind know last later latest leave less little lol long look lot
    love made make many mean meant mind minute miss most move need new next nice nobody nope nothing off old ones option
    out over own part people perfect place plus point possible prefer previous probably problem project proper put quick
    quite ready real reason redo remember repo rest right run said same say second see seem set show side since someone
    start stay step stick stop stuff super sure take talk tell theyre think tho though three through thus time today
    together told took try turn twice two ugh under unless until up update use using via wait want wasnt way week well
    went weve whatever whether whole without work worry wouldnt wrong yep yesterday
    """.split()  # noqa: SIM905
)
# `STOP_WORDS` is English, and any two sentences in another language share these.
FOREIGN_WORDS = frozenset(
    """
    el la los las un una unos unas de del al en y que por para con sin es son se lo le les su sus mi te tu ya como pero
    más mas este esta esto ese esa eso otra otro vez siempre nunca nada todo todos todas hay muy favor porfa um uma da
    das dos em na não nao você voce isso sempre tudo du des et est une dans pour pas ne ce ça cette il je nous vous sur
    avec qui toujours jamais tout der die den dem ein eine einen und ist nicht kein keine mit für von zu auf ich wir
    bitte immer nie auch noch schon wieder nur aber oder wie hier sind di che gli и в не на что с это по как из для мы
    ты всегда никогда
    """.split()  # noqa: SIM905
)
_SIGNS = {"#": "sharp", "++": "plusplus", "&": "and"}
_SIGN = re.compile(r"(?<=\b[A-Za-z])(?:#|\+\+|&(?=[A-Za-z]\b))")
_HUMP = re.compile(r"(?<=[a-z]{4})(?=[A-Z][a-z]{3})")
_ACCENTS = str.maketrans("áàâãéèêíìîóòôõúùû", "aaaaeeeiiioooouuu")
_FOREIGN_STEMS = frozenset(stem(word.translate(_ACCENTS)) for word in FOREIGN_WORDS)
_CJK_PARTICLES = frozenset("的了吗呢吧啊是不在我你他她它这那有没也都就要用把被和与个一又再还请别以后都才很过么")
_REMOVAL = re.compile(
    r"^(?:take (?P<taken>.{1,60}?) out\b|(?:remove|strip|drop|delete|undo|revert|ignore|forget|rip|swap) "
    r"(?P<gone>.{1,80}?)(?= for | and | with |,|$))"
    r"|\b(?:moving off|phasing|done with|dropped|to drop|ditch\w*|left) (?P<left>\S+)",
    re.I,
)


def base_verb(word: str) -> str | None:
    """ "edit" for "editing", "edited" and "edit"; None if it is no known verb."""
    word = word.lower()
    return word if word in VERBS else _IRREGULAR.get(word) or _BY_STEM.get(stem(word))


@lru_cache(maxsize=8192)
def content(text: str) -> tuple[str, ...]:
    """The stems that say what a text is about, in any language."""
    same = lexicon().meanings
    return tuple(sys.intern(same.get(term, term)) for term in terms(_spelt_out(text)) if not _is_grammar(term))


def telling(text: str) -> frozenset[str]:
    """Those of them that are no everyday words."""
    return frozenset(content(text)) - EVERYDAY


def removed(text: str) -> frozenset[str]:
    """What an instruction asks to have taken away, which is a way of being against it."""
    return frozenset(term for found in _REMOVAL.finditer(text) for term in content(found[found.lastgroup or 0]))


def _spelt_out(text: str) -> str:
    """So that "C#" and "R&D" are words, "fontSize" is two, and an accent that was left out makes no difference."""
    text = _HUMP.sub(" ", _SIGN.sub(lambda found: _SIGNS[found[0]], text))
    return text if text.isascii() else text.translate(_ACCENTS)


@lru_cache(maxsize=8192)
def _is_grammar(term: str) -> bool:
    if is_cjk(term):
        return any(letter in _CJK_PARTICLES for letter in term) or all(
            "\u3040" <= letter <= "\u309f" for letter in term
        )
    return term in _FOREIGN_STEMS or term in STOP_WORDS or term.isdigit()
