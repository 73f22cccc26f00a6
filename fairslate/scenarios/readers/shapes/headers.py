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
    r"|marital|citizen|citizenship|employment|occupation|language|nationality|birthyear|yearofbirth)"
    r"(cat|category|group|band|range|bracket|level|status|id|affiliation)?\d?"
)
COUNT = re.compile(
    r"\b(how many(?! stars| points)|how (old|long have)|wie ?viele|wie alt|combien d|quel âge|cuánt[oa]s|"
    r"quant([oa]s|[ie])\b|hoeveel|hoe oud)",
    re.IGNORECASE,
)
ABOUT_THE_PERSON = re.compile(
    r"^(did|have|were) you\b(?! (like|enjoy|find|agree|support|satisfied|happy))|\bdescribes? you|"
    r"\bdo you (currently |usually )?(have|own|rent|live|work|use|drive|attend|visit|travel|get|identify)\b|"
    r"\b(did you hear|are you (an?|over|under|employed|registered))\b|"
    r"^wh(at|ich) (is|are) your (?!top|prior|pref)",
    re.IGNORECASE,
)
CODE = re.compile(r"(q|v|g\d+q)\d+[a-z\d]{0,8}")
# A row of a grid: "Question [Row]" from Google Forms and LimeSurvey, "Question - Row" from Qualtrics,
# "Question >> Row" from Jotform.
GRIDS = (re.compile(r"([^\[]*?) ?\[(.+)\]"), re.compile(r"(.+?)(?: - | >> |(?<=[?:.])-)(.+)"))
LIMESURVEY_CODE = re.compile(r"^\w+\[\w+\]\. ")
STATED_ENDS = re.compile(
    r"(?:\(|\[|scale (?:of |from )?|skala von |échelle de |escala de |scala da |schaal van )"
    r"(-?[0-5]) ?(?:-|–|to|bis|à|a|tot) ?\+?(100|10|[2-7])(?:[)\],.:?]| (?!years|days|hours|times)|$)",
    re.IGNORECASE,
)
STATED_LABEL = re.compile(r"(\d+) ?= ?([^,;()\d]+)")
CONSENT = re.compile(r"\bconsent\b|\bagree to (take part|participate|the terms)|\bprivacy\b", re.IGNORECASE)
FOLLOW_UP = re.compile(
    r"\byou\b.*\b(be contacted|our newsletter|mailing list|prize draw)\b|\bwe contact you\b", re.IGNORECASE
)
