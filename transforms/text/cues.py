"""The words that deny something, or only suppose it, in the manner of NegEx and ConText.

Chapman et al., "A Simple Algorithm for Identifying Negated Findings and Diseases in Discharge
Summaries" (2001); Harkema et al., "ConText" (2009). The lists are our own.
"""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from ontobeam.models.words import lower_case


class Reach(Enum):
    AFTER = "the phrase after it"  # "no fever or rash"
    BEFORE = "its subject"  # "fever and rash were absent"
    ITEM = "the phrase after it, up to a comma or conjunction"  # "absent pulses and gangrene"
    NEXT = "a mention right after it"  # "not jaundiced"
    NONE = "nothing"  # "not only fever"


class Cue(NamedTuple):
    start: int
    end: int
    reach: Reach
    denies: bool  # Or else it supposes.


_ADVERBS = r"(?:(?:\w+ly|yet|also|still|ever|again|even|further|well|now|seem to|appear to) ){0,2}"
_NOT = (
    r"(?:not|never|cannot|no longer|\w+n['’]t|neither(?= ha[sdv])|nor (?:did|does|do|has|had) \w+) "
    + _ADVERBS
)
_BE = (
    r"(?:is|are|was|were|be|been|being|remain(?:s|ed)?|became|proved|came back|returned) "
    + _ADVERBS
)
_MAY = rf"(?:may|might|could|possibly|probably|likely|presumably|perhaps) {_ADVERBS}"
# To deny one of these verbs is to deny its object. "Did not improve the asthma" denies none.
_HAVE = (
    r"(?:ha(?:ve|s|d|ving)(?! been)|show(?:s|n|ed|ing)?|reveal(?:s|ed)?|exhibit(?:s|ed|ing)?"
    r"|(?:demonstrat|experienc|indicat|notic|endors|describ|observ|not|caus|induc|produc|provok"
    r"|receiv|requir|disclos|us|appreciat)(?:e|es|ed|ing)"
    r"|(?:develop|report|detect|display|manifest|suggest|support|confirm|represent|harbou?r|express"
    r"|contain|recall|elicit|mention|yield|document)(?:s|ed|ing)?|find|found|see|feel|felt|get"
    r"|identif(?:y|ied)|carry(?:ing)?|tak(?:e|en|ing)|drink|smoke|sustain|grow"
    r"|present(?:s|ed)?(?: with)?|complain(?:s|ed|ing)? of|suffer(?:s|ed|ing)?(?: from)?|admit to"
    r"|result in|lead to|(?:meet|fulfill?) (?:\w+ ){0,2}criteria (?:for|of))"
)
_SEEN = (
    r"(?:seen|found|observed|detected|detectable|identified|noted|present|evident|apparent|visible"
    r"|visuali[sz]ed|appreciated|demonstrated|reported|documented|recorded|confirmed|shown|elicited"
    r"|palpable|palpated|heard|encountered|isolated|expressed|given|administered|revealed"
    r"|a feature|suspected|diagnosed)"
)
_NO_FINDING = (
    r"(?:regulat|modulat|feedback|predict|prognos|correl|associat|relation|effect|impact|influenc"
    r"|control|select|consequence|outcome|symptom|emotion|affect|pressure|charge)"
)
_EXCLUDED = r"(?:ruled[ -]out|excluded)"
_EXCLUDE = r"(?:rule[ -]out|exclude)"
_CLAUSE_ENDS = (
    r"(?= ?(?:[.,;:)]|$|(?:and|but|in|on|at|by|as|after|because|based|given|from|due)\b))"
)
_SUBJECTS = (
    r"(?:patients?|subjects?|participants?|child(?:ren)?|cases?|them|whom|one|members?|animals?"
    r"|mice|rats|controls?|women|men)"
)


def _rule(reach: Reach, denies: bool, *patterns: str) -> tuple[Reach, bool, str]:
    return reach, denies, "|".join(patterns)


_DENIES, _SUPPOSES = True, False
# At one place in a text the first pattern that fits is taken, so exceptions come first.
_RULES = (
    _rule(
        Reach.NONE,
        _DENIES,
        r"not (?:only|just|merely|necessarily|always|all|least|limited to|uncommon)",
        r"with(?:,? (?:or|and|versus|vs\.?)(?: those)? |/)without",
        r"without (?:doubt|exception|regard)",
        r"(?:presence|present) (?:or|and) absen\w+|or not|(?:yes|and) or no",
        r"no(?=,|\. ?[0-9]| [0-9]+\b(?![-/])| (?:more|less|fewer|matter|doubt|wonder)\b)",
        r"(?:gram|false|triple|dominant|double)[ -]negative",
        r"as \w+ as possible|(?:more|less|most|as) likely to",
        r"(?<=\bin )may|may(?= [0-9])",
    ),
    _rule(
        Reach.BEFORE,
        _SUPPOSES,
        rf"(?:{_BE}|(?:can|could|has|have|had) ?)?{_NOT}(?:be |been )?{_ADVERBS}{_EXCLUDED}",
        rf"(?:should|must|needs? to|has to|to) {_ADVERBS}be (?:{_EXCLUDED}|considered|suspected)",
        rf"{_BE}(?:being )?(?:suspected|questioned|hypothesi[sz]ed|entertained)(?! (?:of|to|that))",
        rf"{_BE}(?:considered |thought |felt |deemed )?(?:to be )?(?:most |less |very |a )?"
        rf"(?:possible|possibility|probable|(?:un)?likely|doubtful|questionable){_CLAUSE_ENDS}",
        rf"{_BE}considered(?= ?[.,;]| but| in the differential)",
        r"(?:unlikely|suspected)(?= ?(?:[.,;)]|$))",
        rf"{_MAY}(?:be present|exist|have occurred)",
    ),
    _rule(
        Reach.AFTER,
        _SUPPOSES,
        rf"{_NOT}(?:possible to |able to )?{_EXCLUDE}|{_EXCLUDE}(?: for)?|r/o|ruling out",
        r"(?:suspicio(?:n|us)|concern(?:s|ed|ing)?|worrisome|equivocal) (?:of|for|about)",
        r"(?:suggesti(?:ve|on)|question|possibility) of|suggest(?:s|ed|ing)(?! that)",
        r"suspected (?:of having|to have|to be|of)|suspect(?:ing|s)?",
        r"(?:evaluat|assess|investigat|work)\w* (?:up )?for",
        r"differential(?: diagnos[ie]s)?(?::| includ\w+)",
        r"(?:thought|believed|felt|presumed|likely|appear\w*) to (?:have|represent|be due to)",
        rf"{_MAY}(?:have |be )?(?:{_HAVE}|reflect\w*|trigger\w*)",
        rf"{_MAY}(?:be )?(?:(?:due|related|secondary) to|associated with|caused by)",
        r"(?:may|might|could) be(?= an? )",
        rf"(?:whether|if) (?:\w+ ){{1,3}}(?:{_HAVE}|is|was)",
        rf"(?:possible|probable|likely|unlikely|suspected) that (?:\w+ ){{1,3}}{_HAVE}",
    ),
    _rule(
        Reach.ITEM,
        _SUPPOSES,
        r"(?:possibl[ey]|probabl[ey]|likely|presumed|suspected)(?! (?:to|that)\b)",
        r"questionable|presumptive",
    ),
    _rule(
        Reach.AFTER,
        _DENIES,
        rf"(?:{_BE})?{_NOT}(?:been )?(?:diagnosed with|started on)",
        rf"(?:{_BE})?{_NOT}(?:been )?(?:given|prescribed)(?!{_CLAUSE_ENDS})",
        rf"den(?:y|ies|ied) (?:(?:ever )?having had|that \w+ {_ADVERBS}{_HAVE})",
        rf"{_NOT}(?:been )?(?:{_SEEN}|known|thought|felt) to (?:have|be|represent)",
        rf"{_NOT}(?:been )?(?:accompanied|complicated|followed|preceded) by",
        rf"{_NOT}(?:been )?(?:suggestive|indicative|diagnostic|aware) of",
        rf"{_NOT}(?:been )?(?:consistent|compatible|treated|infected) with",
        rf"{_NOT}(?:been )?(?:positive for|exposed to|allergic to)",
        rf"{_BE}(?:all |both )?(?:negative|ruled[ -]out|unremarkable) for",
    ),
    _rule(
        Reach.BEFORE,
        _DENIES,
        rf"(?:{_BE}|(?:can|could) ?)?{_NOT}(?:be|been) {_ADVERBS}{_SEEN}",
        rf"{_BE}{_NOT}{_SEEN}(?! to\b| that\b)",
        rf"(?<=[^,] ){_NOT}{_SEEN}{_CLAUSE_ENDS}",
        rf"{_NOT}(?:occur|recur|develop|appear)(?:red|ed)?{_CLAUSE_ENDS}",
        rf"{_BE}(?:all |both |found to be |reported as |reported to be )?(?:{_EXCLUDED}|absent"
        rf"|lacking|denied|undetect(?:able|ed)|non-?reactive|negative(?! {_NO_FINDING}))",
        rf"(?:{_EXCLUDED}|absent|negative|denied){_CLAUSE_ENDS}",
    ),
    _rule(
        Reach.AFTER,
        _DENIES,
        rf"{_NOT}{_HAVE}|(?:fail(?:s|ed)?|unable) to {_HAVE}|without {_ADVERBS}{_HAVE}(?<=ing)",
        rf"(?:no|none|neither)(?: of)? (?:[\w-]+ ){{0,3}}?{_SUBJECTS} {_ADVERBS}(?:had )?{_HAVE}"
        r"(?! (?:in|to)\b)",
        rf"none {_ADVERBS}{_HAVE}",
        r"no(?! longer)|without|w/o|neither|nor|den(?:y|ies|ied|ying)|denial of",
        r"(?:negative|neg|unremarkable|-ve) for",
        r"(?:absence|lack|free|devoid|clear) of|free from|lack(?:s|ed|ing)",
        r"rule[sd][ -]out(?: for)?|excluded(?! from)",
    ),
    _rule(
        Reach.ITEM,
        _DENIES,
        r"(?<=but )not(?! \w+(?:ed|ly)\b| (?:in|to|for|at|on|by|with|when|as)\b)",
        rf"absent|negative(?! \(| {_NO_FINDING})",
    ),
    _rule(
        Reach.NEXT,
        _DENIES,
        r"(?:rather than|instead of) (?:an? )?",
        rf"{_NOT}(?:(?:an?|any|in|on|of|the|been|be|appear|look|due to) ){{0,2}}(?=\w)",
    ),
)
_CUES = re.compile(
    r"(?<![\w-])(?:" + "|".join(f"({rule})" for _, _, rule in _RULES) + r")(?:(?<=[ :])|(?![\w-]))"
)
# Every cue has one of these, and most sentences have none.
_HINT = re.compile(
    r"\b(?:no|neither|never|neg|cannot|without|w/o|r/o|den[iy]|absen|lack|free|devoid|clear of"
    r"|rul[ei]|exclud|unremark|undetect|fail|unable|rather|instead|ve for|may|might|could|possib"
    r"|probab|likely|unlikely|presum|perhaps|susp|concern|worris|suggest|question|equivoc|doubt"
    r"|consider|hypothesi|entertain|thought|believed|felt|appear|whether|if\b|differential"
    r"|evaluat|assess|investigat|work)|n['’]t"
)
# "Not associated with" denies a patient's symptom, but in a study only a relation.
_NOT_WITH = re.compile(
    r"\b(?:pain|it|this|ache|headaches?|episodes?|symptoms|cough|rash|swelling|which) (?:\w+ ){1,2}"
    r"(not associated with)"
)
_OF_A_PATIENT = re.compile(
    r"\b(?:pain|he|she|his|her|patient|ache|headache|episodes?|cough|rash)\b"
)
_NITRIC_OXIDE = re.compile(r"NO(?! [A-Z]{2,}\b)")
_AN_ADJECTIVE = re.compile(r"(?i)(?:^|[,:;(] ?|\b(?:an?|with|and|had|has|showed|revealed) |ly )\Z")


def find_cues(sentence: str) -> Iterator[Cue]:
    """The sentence's white space must be single spaces."""
    lowered = lower_case(sentence)
    if not _HINT.search(lowered):
        return
    for match in _CUES.finditer(lowered):
        reach, denies, _ = _RULES[(match.lastindex or 0) - 1]
        start, end = match.span()
        if reach is Reach.NONE or _NITRIC_OXIDE.match(sentence, start):
            continue
        # "a negative HIV test", but not "HER2 negative breast cancer".
        if (
            match[0] != "negative"
            or reach is Reach.BEFORE
            or _AN_ADJECTIVE.search(sentence[max(start - 10, 0) : start])
        ):
            yield Cue(start, end, reach, denies)
    if "not associated" in lowered and _OF_A_PATIENT.search(lowered):
        yield from (Cue(*m.span(1), Reach.AFTER, True) for m in _NOT_WITH.finditer(lowered))
