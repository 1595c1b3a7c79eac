"""The wording that tells a camera-ready paper from an anonymous one, and so tells its decision.

A pattern errs towards removing: an innocent sentence lost from both versions costs little.
"""

import re

# Headings, in lower case and without their numbers.
END_MATTER = re.compile(
    r"(references?|bibliography|works cited|literature cited)\W*$"
    r"|(\w+ )?(appendi|annex)|suppl[ei]ment(a|s?\b)|supporting information"
)
_STATEMENT = (
    r"ac?k?nowledg\w*|funding|financial (support|disclosure)|disclosure|declarations?"
    r"|(code of )?ethic(s|al)|reproduc[ai]bility|(\w+ )?(broader|societal|social) impacts?"
    r"|impact statement|author\W?s?\W? (contributions?|information|biograph\w+)"
    r"|contribution statement"
    r"|(conflicts? of|competing) interests?|((data|code|software|and|materials) )+availability"
    r"|availability of (data|code)|(paper )?checklist|change ?log|(use of llms|llm usage)"
)
STATEMENT = re.compile(rf"(.* (and|&) )?({_STATEMENT})\b")
# How a sentence that was added to a paper tends to begin.
OPENER = r"(?:We|Our|The|This|All|For|To|See|Please|Codes?|Source|Project|Videos?)\b"
# A statement's heading as the opening words of a paragraph or a sentence, in any case.
RUN_IN_STATEMENT = re.compile(
    rf"[\W\d_]{{0,8}}(?i:({_STATEMENT})( (and \w+ )?(statements?|considerations?))?)"
    rf"[*_]*([.:]|$|\s+{OPENER})"
)
# No sentence splitter is trusted with this one.
THANKS_HEADING = re.compile(r"\b(Acknowledge?ments?|ACKNOWLEDGE?MENTS?)[*_]*([.:]|$|\s+[A-Z])")

_NAME = r"[A-Z][\w&-]*"
_YEAR = r"(?:19|20)\d\d"
# These land in the middle of a sentence when a page ends, perhaps behind the page's number.
RUNNING_HEAD = re.compile(
    r"(?:\b\d\d?\s+)?(?:"
    r"(?i:(?:published|accepted|under\s+review|submitted|to\s+appear)\s+as\s+an?\s+"
    r"(?:\w+\s+){0,2}(?:paper|contribution|submission|poster)"
    rf"(?:\s+(?:at|to|in)\s+(?:[^.]{{1,60}}?{_YEAR}|\w+))?)"
    rf"|(?:Published|Accepted|Under review|Submitted|To appear)\s+(?:at|in|to|by|for)\s+"
    rf"(?:{_NAME}\s+){{1,6}}{_YEAR}"
    r"|Published in Transactions on Machine Learning Research(?: \(\d+/\d+\))?"
    rf"|Workshop track\W+{_NAME}\s+{_YEAR}|Preprint\.(?: Under review\.?| Work in progress\.?)?"
    r"|(?i:anonymous\s+author(?:s|\(s\))?|paper\s+under\s+double-?\s?blind\s+review)"
    r")"
)

ADDRESS = re.compile(
    r"(?:https?:|ftp:|www\.)\S*[^\s.,;]"
    r"|(?<![\w.-])[\w.-]{1,60}\.(?:com|org|io|net|edu|ai|ly|science|be|co|dev)/\S*[^\s.,;]"
    r"|(?<![\w.-])[\w.-]{1,60}\.github\.io"
)
# What leads up to an address when the sentence is there for its sake.
POINTER = re.compile(r"(?i)(\b(at|on|in|from|to|via|under|see|visit|here|is|out|page|link)|:)\W*$")

_THING = (
    r"(?:code(?:s|base)?|implementations?|software|scripts?|librar(?:y|ies)|package|toolkit|toolbox"
    r"|checkpoints?|models?|weights|data|data ?sets?|benchmarks?|videos?|demos?|samples|results)"
)
_CODE = r"(?:codes?|implementations?|videos?|demos?)"
_LATER = r"\b[^.]{0,80}\b"
_RELEASES = (
    r"git(?:hub|lab)|bitbucket|hugging ?face\.co|\w*urls?\b|repo\b|repositor",
    r"(?:project|our) (?:web ?)?(?:page|site)",
    r"open.?sourc|source.?codes?\b|codebase|our (?:\w+ )?codes?\b",
    r"reproducib|to reproduce (?:our|all|the (?:res|exp))",
    rf"{_THING}{_LATER}(?:released|(?:be|been|are|is) made (?:\w+ )?(?:available|public)"
    r"|will be (?:\w+ )?(?:available|public|shared|published)"
    r"|(?:is|are) (?:publicly|publically|freely|openly) (?:available|accessible)"
    r"|available (?:online|at\b|here|upon|on request))",
    rf"{_CODE}{_LATER}(?:(?:is|are|be) (?:\w+ )?(?:available|provided|attached|included|public"
    r"|online)|can be (?:found|accessed|downloaded|seen|viewed))",
    r"codes? (?:and \w+ )?(?:available|link|release)",
    rf"we (?:\w+ ){{0,3}}(?:released?\b|make{_LATER}(?:available|public))",
    r"we (?:\w+ ){0,2}(?:provide|share|publish|include|attach)\w* (?:\w+ ){0,3}code\b",
)
_REVIEW = (
    r"anonym(?:ous|i[sz]ed)|double.?blind|blind review|camera.?ready|rebuttal|reviewers?\b",
    r"iclr|openreview|under review|(?:this|our) submission",
    r"(?:upon|after|on) (?:\w+ ){0,2}(?:acceptance|publication)",
    r"(?:paper|work) (?:is|was|has been|gets) (?:accepted|published)",
    # Authors hear of concurrent work from reviewers, and add it afterwards.
    r"concurrent(?:ly)?,? (?:\w+ ){0,3}(?:works?|papers?|stud(?:y|ies)|ours?)\b",
    r"^concurrently|contemporaneous",
)
_AUTHORS = (
    r"equal(?:ly)? (?:contribut|advis)|contribut\w+ equally|(?:first|senior|joint) author",
    r"corresponding authors?|correspondence(?: to)?:|e-?mails?:|intern(?:ship|ing)?\b|now at\b",
    r"work (?:was )?(?:\w+ )?(?:done|performed|conducted|completed|carried out) "
    r"(?:\w+ )?(?:while|during|when|at|as)\b",
)
_THANKS = (
    r"(?:we|authors?|i) (?:\w+ ){0,4}(?:thanks?|grateful|indebted)\b|(?:special|many) thanks",
    r"gratefully|acknowledg(?:e?ments?|es? (?:\w+ ){0,3}(?:support|funding))",
    r"(?:work|research|project|study|material)\b[^.]{0,30}\b(?:supported|funded|sponsored) "
    r"(?:in part |part\w+ )?by",
    r"funded by|funding from|fellowship|grants? (?:no\b|numbers?|#|\w*-?\d)",
    r"(?:conflicts? of|competing) interests?",
)
# What is not read must not be pointed to either.
_APPENDICES = (r"appendi|app\. [a-z]\b|appx|suppl?\.|supplement(?:ary|al)|the supplement\b",)
_EMAIL = r"\w@[\w-]+\.[a-z]|\}\s?@"
# Any part of a sentence, in lower case.
TELLING = re.compile(
    rf"\b(?:{'|'.join(_RELEASES + _REVIEW + _AUTHORS + _THANKS + _APPENDICES)})|{_EMAIL}"
)
