"""An invented survey with every kind of question. Its answers and personal details are model-written."""

import csv

import numpy as np

AGREEMENT = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]
SATISFACTION = ["Very dissatisfied", "Dissatisfied", "Neutral", "Satisfied", "Very satisfied"]
PLANS = [
    "Harbour Road should be closed to cars",
    "Parking should be free at weekends",
    "The council should build flats on the old gasworks",
    "The library should open on Sundays",
    "Cycle lanes should replace some parking bays",
    "The sea wall should be repaired this year",
    *(f"The council should pay for {what}" for what in (
        "a new skate park", "more street lights", "a night bus", "a covered market", "free swimming",
        "a youth centre", "public toilets",
    )),
]  # fmt: skip
WARDS = ["Castle", "Harbour", "Millbrook", "Northfield"]
SERVICES = ["Library", "Swimming pool", "Buses", "Recycling centre", "Parks"]
PRIORITIES = ["Housing", "Transport", "Safety", "Health"]
PLACES = ["Victoria Park", "Harbour Road", "St Mary's School", "King Edward Street", "Florence Square"]
RARE_JOB = "Lighthouse keeper"

#: Each detail, and the sentence that it is planted in.
CONTACTS = {
    "07700 900461": "Ring me on {} if you want to talk about the buses.",
    "+44 20 7946 0813": "My office line is {} and nobody has called back.",
    "(01632) 960 774": "Phone {} after six about the flooding.",
    "0161-496-0352": "The number is {}, leave a message.",
    "07700900928": "text me {} about the potholes",
    "202-555-0147": "I am abroad until May, on {}.",
    "t.okafor81@example.org": "Send the plans to {} please.",
    "hilltop_baker@example.co.uk": "The bins were missed again ({}).",
    "jo dot reeve at example dot com": "You can reach me at {} about the library.",
    "@seawall_sue": "I have posted photos of the cracks, see {} on Instagram.",
    "facebook.com/gary.platt.77": "It is all on my page, {}, if you care to look.",
    "14 Larch Avenue": "The drain outside {} floods every week.",
    "Flat 3B, 27 Quarry Lane": "I live at {} and the damp is terrible.",
    "8a Tanners Close": "The people at {} park on the pavement.",
    "112 high street": "we are at {} and the noise never stops",
    "Rose Cottage, Pound Lane": "Come and see the verge at my home, {}.",
    "TQ9 5NP": "No gritter has been to {} in two winters.",
    "ex23 8lt": "broadband is hopeless in {}",
    "number 41 Cedar Drive": "The hedge at {} blocks the path.",
    "6 The Maltings": "The lamp outside {} has been out since June.",
}
NAMES = {
    "Margaret Holloway": "My neighbour {} has cancer and cannot get to the bus stop.",
    "Derek Pugh": "{} dumps his rubbish in the lane.",
    "Adeyemi": "Mrs {} fell on the broken steps.",
    "Priya Raman": "The crossing is unsafe. Regards, {}",
    "Tomasz Wójcik": "I spoke to {} about the rent and he was no help.",
    "Siobhan": "My daughter {} waits an hour for the bus.",
    "Nguyen Van Minh": "{} had to close his shop because of the parking.",
    "Fatima Al-Sayed": "Ask {}, who lost her flat to the damp.",
    "Harcourt": "Dr {} says that the surgery is full.",
    "kevin marsh": "my landlord {} never fixes anything",
    "O'Donnell": "Mr {} next door burns tyres at night.",
    "Chidi Eze": "The park needs lights, as {} was mugged there.",
    "Bethan Pryce": "More buses please. - {}",
    "Alan Whitcombe": "My name is {} and I have lived here for forty years.",
    "Yusuf": "Our son {} has asthma from the traffic.",
    "Grace Lindqvist": "The pool is too dear for pensioners like {}.",
    "J. Fairweather": "Fix the sea wall. Yours, {}",
    "Ravi Chandran": "I saw {} selling vapes to children.",
    "Doreen": "Poor {} at the end of our road has had no heating since March.",
    "Mateo Ibáñez": "The cycle lane ends where {} was knocked off his bike.",
}

_PROBLEMS = [
    "The buses stop too early in the evening", "Rents are too high for young families",
    "There are potholes all along {place}", "Litter is piling up in {place}",
    "It takes weeks to see a doctor", "Cars drive too fast past {place}",
    "Teenagers have nowhere to go", "Too many shops are standing empty",
]  # fmt: skip
_VIEWS = (
    ["No, closing it would ruin the shops", "Keep it open, because disabled people need to drive there",
     "No, the traffic would only move to {place}"],
    ["Yes, close it so that children can walk safely", "Close it, because the air would be cleaner",
     "Yes, it would bring cafes and a market"],
)  # fmt: skip
_WISHES = ["Plant more trees in {place}", "Repair the sea wall", "Build homes that local people can afford",
           "Run a bus to the hospital", "Keep the library open for longer"]  # fmt: skip
_OPENINGS = ["", "", "Honestly, ", "I think ", "In my view ", "To be frank, ", "Like my friends, I feel "]
_ENDINGS = [
    "",
    "",
    " It has been said for {n} years.",
    " I have lived here for {n} years.",
    " Please act soon.",
]


def write_survey(path, people=300, plans=6, seed=0):
    """Write it as a CSV file. With 13 `plans` it has 20 closed questions, 3 open ones and 3 facts."""
    rng = np.random.default_rng(seed)
    rows = [_respond(rng, person, plans) for person in range(people)]
    open_questions = list(rows[0])[-3:]
    for place, (detail, sentence) in enumerate((CONTACTS | NAMES).items()):
        rows[place * (people // 40)][open_questions[place % 3]] = sentence.format(detail)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def _respond(rng, person, plans):
    age = int(rng.integers(4))
    green = rng.random() < 0.85 - 0.22 * age

    def point(mean):
        return int(np.clip(round(rng.normal(mean, 0.9)), 0, 4))

    def write(sentences):
        text, opening = rng.choice(sentences).format(place=rng.choice(PLACES)), rng.choice(_OPENINGS)
        text = f"{opening}{text[0].lower()}{text[1:]}" if opening else text
        return f"{text}.{rng.choice(_ENDINGS).format(n=rng.integers(2, 40))}" if rng.random() < 0.85 else ""

    leans = [(0.8, 3.3), (3.2, 1.2), (1.4, 2.7), (3.1, 3.1), (0.9, 3.0), (3.5, 3.4), *[(1.8, 2.4)] * 7]
    return {
        "Email address": f"resident{person}@example.net",
        "What is your age?": ["18-29", "30-44", "45-64", "65+"][age],
        "Which ward do you live in?": rng.choice(WARDS),
        "What is your occupation?": RARE_JOB
        if person < 2
        else rng.choice(["Employed", "Retired", "Student"]),
        **{
            f"How far do you agree? [{plan}]": AGREEMENT[point(lean[green])] if rng.random() < 0.97 else ""
            for plan, lean in zip(PLANS[:plans], leans, strict=False)
        },
        "How satisfied are you with the bin collection?": SATISFACTION[point(2.2)],
        "Would you pay more council tax for better services?": "Yes"
        if rng.random() < 0.3 + 0.3 * green
        else "No",
        "How likely are you to recommend the town, from 0 to 10?": int(rng.binomial(10, 0.6)),
        "Which way of travelling should the council favour?": rng.choice(
            ["Walk", "Cycle", "Bus"] if green else ["Car", "Bus"]
        ),
        "Which services should be protected? (Tick all that apply)": ";".join(
            s for s in SERVICES if rng.random() < 0.45
        ),
        "Rank these priorities": ";".join(rng.permutation(PRIORITIES)),
        "How many pounds should a weekly bus pass cost?": int(rng.gamma(3, 9)),
        "What is the biggest problem in your area?": write(_PROBLEMS),
        "Should Harbour Road be closed to cars? Why?": write(_VIEWS[green]),
        "What should the council do first?": write(_WISHES),
    }
