"""The names and turns of phrase by which a header tells what its column holds."""

import re

PARTICIPANT = (
    "participant id", "participant", "voter id", "voter", "respondent id", "respondent", "resp id", "user id",
    "user", "person id", "person", "author id", "author", "subject id", "pid", "uid", "case id", "qkey",
)  # fmt: skip
#: These number the rows. They are the person's id only where each person has one row.
ROW_ID = ("response id", "submission id", "id")
SPEAKER = ("speaker", "speaker name", "interviewee", "interview")
#: These link a person's rows where nothing else does, and are then replaced by numbers.
PERSONAL = (
    "email",
    "email address",
    "username",
    "name",
    "full name",
    "participant name",
    "voter name",
    "xid",
)
STATEMENT = (
    "statement", "statement text", "comment body", "proposal", "proposition", "idea", "candidate", "item",
    "option", "policy", "project",
)  # fmt: skip
STATEMENT_ID = ("statement id", "comment id", "proposal id", "candidate id", "item id", "tid")
VOTE = ("vote", "votes", "approval", "approves", "approve", "agree", "agreement")
RATING = ("rating", "ratings", "score", "grade", "stars")
VALUE = ("value", "response", "answer", "choice", "opinion")
EXPLANATION = ("explanation", "reason", "why", "justification", "rationale", "comment")
QUESTION = ("question", "question text", "prompt")
TEXT = (
    "text", "free text", "response text", "answer text", "comment body", "response", "responses", "answer",
    "answers", "comment", "comments", "opinion", "feedback", "body", "thought text",
)  # fmt: skip
KNOWN_NAMES = (
    *PARTICIPANT, *ROW_ID, *STATEMENT, *STATEMENT_ID, *RATING, "vote", *QUESTION, *TEXT,
    "timestamp", "start date", "end date",
)  # fmt: skip

DEMOGRAPHIC = re.compile(
    r"(your|whatisyour)?(age|agegroup|ageband|agerange|gender|sex|male|female|race|ethnicity|region|district|ward|"
    r"zone|area|party|group|cluster|children|kids|haschildren|householdsize|income|incomeband|educationlevel|"
    r"homeowner|renter|tenure|married|student|employed|retired|resident|member|year|wave|alter|geschlecht|"
    r"âge|sexe|edad|sexo|género|年齡|年龄|性別|性别)|howoldareyou|numberof.*"
)
#: These describe the person too, unless a column of votes is merely headed "Education" or "Religion".
BACKGROUND = re.compile(
    r"(pp|f|household|political|respondent|home|your|whatisyour)?"
    r"(age|gender|sex|race|ethnicity|educ|education|income|party|polparty|ideology|polideology|religion|relig"
    r"|relig(ious)?attend(ance)?|frequencyofreligiousattendance|region|cregion|state|county|country|city|district"
    r"|marital|marstat|citizen|citizenship|employment|occupation|language|nationality|birthyear|yearofbirth)"
    r"(cat|category|group|band|range|bracket|level|status|id|affiliation)?\d?"
)
COUNT = re.compile(
    r"\b(how many(?! stars| points)|how (old|long have)|wie ?viele|wie alt|combien d|quel âge|cuánt[oa]s|"
    r"quant([oa]s|[ie])\b|hoeveel|hoe oud)",
    re.IGNORECASE,
)
ABOUT_THE_PERSON = re.compile(
    r"^(did|have|were) you\b(?! (like|enjoy|find|agree|support|satisfied|happy))|\bdescribes? you|"
    r"\bdo you (currently |usually |normally )?"
    r"(have|own|rent|live|work|use|drive|attend|visit|travel|get|identify)\b|"
    r"\b(did you hear|are you (an?|over|under|employed|registered|aware))\b|"
    r"^wh(at|ich) (is|are) your (?!top|prior|pref|opinion|view|level of (agree|satis|supp)|overall)|"
    r"^(was|were|has|had)\b.* (to|for|at|by) your?\b|\bhad you\b|\bhave you (ever|been|heard)\b|"
    r"^(haben|waren|wohnen) Sie\b|^(avez|habitez)-vous\b",
    re.IGNORECASE,
)
#: These ask what someone has done, unless they go on to ask what they thought of it.
HABIT = re.compile(
    r"^\W*(wh(ich|at|ere)|how (often|frequently)|welche\w*|wofür|wie (oft|häufig)|quel\w*)\b.*"
    r"\b((have|did) you(?! (like|enjoy|find))|hast du|haben sie|(be)?nutz(t du|en sie)|avez-vous)\b|"
    r"^\W*(how (often|frequently) do you|do you (consider yourself|typically)|hast du)\b",
    re.IGNORECASE,
)
#: The question above a row of boxes that describe the person, and the brackets that such boxes offer.
FACT_BOXES = re.compile(
    r"\b(age|how old|gender|sex|ethnic\w*|race|income|alter|geschlecht|âge|sexe|edad|sexo|género|idade)\b",
    re.IGNORECASE,
)
BRACKET = re.compile(r"\D{0,12}\d\d ?(\+|(-|–|to|à|bis|a) ?\d\d)\D{0,12}")
JUDGES = re.compile(
    r"\b(should|rate|think|agree|support|prefer|satisf|importan|likely|feel|favou?r|approve|would you|soll|"
    r"priorit|improve|concern|"
    r"bewert|wichtig|doit|devrait|faut|évalu|deb[ei]|deve|valor|avali|valut|moet|belangrijk)|"
    r"^\W*how (?!many|often|long|old)\w",
    re.IGNORECASE,
)
#: Such a question has no yes or no for an answer, so a yes under it is a tick.
WHICH = re.compile(r"\b(welche[mnrs]?|quel(le)?s|cuáles|all that apply)\b|^\W*(which|what)\b", re.IGNORECASE)
#: Numbers under such a header stand for categories.
CATEGORY = re.compile(
    r"^\W*(q\d+\W+)?(which|who|whom|where|when|how often|welche\w*|wen|wo|cuál|dónde)\b.*\?|"
    r"^(?!.*\b(should|rate|feel|how)\b).*\b(party|candidate|voted for)\b[^.]*$|"
    r"\bwh(ich|om?) .*\b(did|do|would|will|are) you\b|"
    r"^(\w+[ _])?(party|candidate|vote|choice|type|category|group|condition|code)([ _]?(id|choice|\d+))?$",
    re.IGNORECASE,
)
#: The column of a platform's export, such as Decidim's or Consul's, in which each row is one contribution.
BODY = re.compile(r"(body|text|description|content|comment[ _-]body)(/[\w-]+)?", re.IGNORECASE)
CODE = re.compile(r"(q|v|g\d+q)\d+[a-z\d]{0,8}")
#: The items of one question under codes: Q2_1 and Q2_2, or Q2a and Q2b.
BATTERY = re.compile(r"([a-z]+\d+)(?:[_.\[-]\w+\]?|[a-z]\d*)", re.IGNORECASE)
# A row of a grid: "Question [Row]" from Google Forms and LimeSurvey, "Question - Row" from Qualtrics,
# "Question >> Row" from Jotform.
GRIDS = (re.compile(r"([^\[]*?) ?\[(.+)\]"), re.compile(r"(.+?)(?: - | >> |(?<=[?:.])-)(.+)"))
LIMESURVEY_CODE = re.compile(r"^\w+\[\w+\]\. ")
STATED_ENDS = re.compile(
    r"(?:\(|\[|scale (?:of |from )?|skala von |échelle de |escala de |scala da |schaal van )"
    r"(-?[0-5]) ?(?:-|–|to|bis|à|a|tot) ?\+?(100|10|[2-7])(?:[)\],.:?]| (?!years|days|hours|times)|$)",
    re.IGNORECASE,
)
STATED_LABEL = re.compile(r"\b(\d+) ?(?:=|being |is |means |\() ?([^,;:.()\[\d]+)")
STARS = re.compile(r"\bstars\b|\bstar rating|^(ratings?|score)$|sterne|étoiles|estrellas", re.IGNORECASE)
CONSENT = re.compile(r"\bconsent\b|\bagree to (take part|participate|the terms)|\bprivacy\b", re.IGNORECASE)
FOLLOW_UP = re.compile(
    r"\byou\b.*\b(be contacted|our newsletter|mailing list|prize draw)\b|\bwe contact you\b", re.IGNORECASE
)
