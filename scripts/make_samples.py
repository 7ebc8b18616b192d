"""Write sample_docs/. Every person, body and figure in them is fictional."""

from pathlib import Path
from typing import TypeVar

from reportlab.lib import colors
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable, HRFlowable, PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table

T = TypeVar("T")
FOLDER = Path(__file__).parents[1] / "sample_docs"
TEAL, INK, GREY, TINT = (colors.HexColor(code) for code in ("#0f5e59", "#1f2933", "#6b7480", "#eef5f4"))
BODY = ParagraphStyle("body", fontName="Helvetica", fontSize=10.5, leading=15.5, spaceAfter=8, textColor=INK)
BOLD = {"fontName": "Helvetica-Bold", "textColor": TEAL, "keepWithNext": True}
TITLE = ParagraphStyle("title", BODY, fontSize=26, leading=32, spaceAfter=6, **BOLD)
SECTION = ParagraphStyle("section", BODY, fontSize=16, leading=21, spaceBefore=18, **BOLD)
SUBSECTION = ParagraphStyle("subsection", BODY, fontSize=12.5, leading=17, spaceBefore=14, spaceAfter=5, **BOLD)
TIGHT = ParagraphStyle("tight", BODY, spaceAfter=4)
BULLET = ParagraphStyle("bullet", TIGHT, leftIndent=20, bulletIndent=6)
CELL = ParagraphStyle("cell", BODY, fontSize=9.5, leading=12.5, spaceAfter=0)
HEADER = ParagraphStyle("header", CELL, fontName="Helvetica-Bold", textColor=colors.white)

PROJECTS = [
    {
        "name": "Smart City Traffic Monitoring System",
        "about": "Journeys across the city centre take a third longer at rush hour than they did five years ago. "
        "Cameras and road sensors at 120 junctions will feed one control room, which retimes the signals as "
        "queues build.",
        "Objective": "Reduce congestion by monitoring traffic in real time and adjusting signals automatically.",
        "Lead": "Ananya Deshmukh",
        "Location": "Pune",
        "Budget": "$1,200,000",
        "Timeline": "January 2026 – June 2026",
        "deliverables": [
            "Sensors at 120 junctions",
            "A live congestion map",
            "Priority signals for ambulances",
        ],
    },
    {
        "name": "Smart Healthcare Management System",
        "about": "Eight hospitals still keep their records on paper, and patients from outlying villages travel "
        "for hours to attend a routine consultation. One shared record will follow each patient from clinic "
        "to ward.",
        "Objective": "Digitise patient records, enable telemedicine and provide real-time monitoring by IoT devices.",
        "Lead": "Dr. Rohan Mehta",
        "Location": "Hyderabad",
        "Budget": "$2,500,000",
        "Timeline": "March 2026 – February 2027",
        "deliverables": [
            "Electronic records in eight hospitals",
            "Video consultations",
            "Bedside monitors with alerts",
        ],
    },
    {
        "name": "E-Learning & Skill Development Platform",
        "about": "Employers report that they cannot fill technical roles, while many school leavers cannot afford "
        "further training. Short courses that run on any phone will lead to certificates that employers accept.",
        "Objective": "Offer free online courses and recognised certificates to 50,000 young job seekers.",
        "Lead": "Priya Nair",
        "Location": "Bengaluru",
        "Budget": "$800,000",
        "Timeline": "February 2026 – September 2026",
        "deliverables": [
            "Forty courses in three languages",
            "An app that works offline",
            "A job-matching service",
        ],
    },
    {
        "name": "AI-Powered Document Intelligence Platform",
        "about": "Clerks retype about 9,000 permits and invoices a month. Software will read each scanned page and "
        "fill in the forms, and will pass anything doubtful to a clerk.",
        "Objective": "Extract and classify information from scanned documents to halve processing time.",
        "Lead": "Daniel Fernandes",
        "Location": "Chennai",
        "Budget": "$1,500,000",
        "Timeline": "April 2026 – December 2026",
        "deliverables": [
            "Automatic reading of permits and invoices",
            "A searchable archive",
            "A review queue",
        ],
    },
]

# Like documents differ in small ways: in a label, in what a sentence says instead, and in what they leave out.
LEASES = {
    "Mill_Street": {
        "Tenant": "Fernhill Bakery Ltd",
        "Premises": "4 Mill Street",
        "City": "Leeds",
        "Start date": "1 March 2024",
        "End date": "28 February 2029",
        "Annual rent": "£24,000",
        "Deposit": "£6,000",
        "notice": "three months",
    },
    "Canal_Wharf": {
        "Tenant": "Orrell Dental Practice",
        "Premises": "12 Canal Wharf",
        "City": "Leeds",
        "Start date": "1 July 2022",
        "End date": "30 June 2027",
        "Annual rent": "£41,500",
        "Deposit": "£10,000",
        "notice": "six months",
    },
    "Minster_Yard": {
        "Tenant": "Quill and Ledger Books",
        "Premises": "7 Minster Yard",
        "City": "York",
        "Start date": "1 October 2025",
        "Expiry date": "30 September 2028",
        "Annual rent": "£18,750",
        "Deposit": "£4,500",
        "notice": "three months",
    },
    "Foss_Lane": {
        "Tenant": "Tallow Cycle Works",
        "Premises": "21 Foss Lane",
        "City": "York",
        "Start date": "15 January 2023",
        "Annual rent": "£32,000",
        "Deposit": "£8,000",
        "term": "The lease ends on 14 January 2033. ",
        "notice": "twelve months",
    },
    "Dock_Road": {
        "Tenant": "Humber Print Studio",
        "Premises": "3 Dock Road",
        "City": "Hull",
        "Start date": "1 May 2026",
        "End date": "30 April 2031",
        "Annual rent": "£15,250",
        "notice": "two months",
    },
}


def text(*paragraphs: str, style: ParagraphStyle = BODY) -> list[Flowable]:
    return [Paragraph(paragraph.replace("&", "&amp;"), style) for paragraph in paragraphs]


def title(name: str, subtitle: str) -> list[Flowable]:
    return [*text(name, style=TITLE), *text(subtitle), HRFlowable("100%", 1.5, color=TEAL, spaceAfter=12)]


def fields(values: dict[str, str]) -> list[Flowable]:
    return [
        *text(*(f"<b>{label}:</b> {value}" for label, value in values.items()), style=TIGHT),
        Spacer(0, 4),
    ]


def bullets(*items: str) -> list[Flowable]:
    return [*(Paragraph(item, BULLET, bulletText="•") for item in items), Spacer(0, 4)]


def table(rows: list[list[str]], widths: list[int]) -> list[Flowable]:
    cells = [text(*row, style=CELL if index else HEADER) for index, row in enumerate(rows)]
    look = [
        ("BACKGROUND", (0, 0), (-1, 0), TEAL),
        ("ROWBACKGROUNDS", (0, 1), (-1, -1), [colors.white, TINT]),
        ("GRID", (0, 0), (-1, -1), 0.4, colors.HexColor("#c5d3d1")),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("TOPPADDING", (0, 0), (-1, -1), 6),
        ("BOTTOMPADDING", (0, 0), (-1, -1), 6),
    ]
    return [Table(cells, widths, style=look, repeatRows=1), Spacer(0, 10)]


def form(values: dict[str, str]) -> list[Flowable]:
    cells = [text(f"{label}:", value, style=CELL) for label, value in values.items()]
    look = [
        ("BACKGROUND", (0, 0), (0, -1), TINT),
        ("GRID", (0, 0), (-1, -1), 0.4, colors.HexColor("#c5d3d1")),
        ("TOPPADDING", (0, 0), (-1, -1), 6),
        ("BOTTOMPADDING", (0, 0), (-1, -1), 6),
    ]
    return [Table(cells, [140, 325], style=look), Spacer(0, 10)]


def project_details() -> list[Flowable]:
    story = [
        *title("Project Details", "The digital services portfolio for 2026"),
        *text("Introduction", style=SECTION),
        *text(
            "This report describes the work that the board has approved for the coming year. Each entry gives "
            "the objective, the person in charge, the site, the budget and the timeline.",
            "Spending is reviewed every quarter. Any overrun of more than ten per cent goes back to the board.",
        ),
        *text("Projects", style=SECTION),
    ]
    for number, project in enumerate(PROJECTS, 1):
        story += [PageBreak()] if number in (2, 4) else []
        story += text(f"Project {number}: {project['name']}", style=SUBSECTION) + text(project["about"])
        story += fields({label: value for label, value in project.items() if label[0].isupper()})
        story += text("It will deliver:", style=TIGHT) + bullets(*project["deliverables"])
    columns = ["Lead", "Location", "Budget"]
    rows = [
        ["Project", *columns],
        *([project["name"], *(project[c] for c in columns)] for project in PROJECTS),
    ]
    return [
        *story,
        *text("Summary", style=SECTION),
        *table(rows, [220, 105, 70, 70]),
        *text("The combined budget is $6,000,000. A reserve of five per cent is held centrally."),
    ]


def board_minutes() -> list[Flowable]:
    return [
        *title("Board Minutes", "Larkfield Housing Trust, ordinary meeting"),
        *fields(
            {
                "Date": "12 March 2026",
                "Location": "Leeds",
                "Chair": "Margaret Okafor",
                "Present": "Margaret Okafor, Thomas Lindqvist, Sofia Marchetti, James Whitfield and Helen Zhou",
                "Apologies": "Peter Abara",
            }
        ),
        *text("1. Finance report", style=SUBSECTION),
        *text(
            "Mr Lindqvist reported a surplus of £184,000 for the year to date. Rent arrears fell to 2.9 per cent, "
            "the lowest in six years. The trust employs 86 staff and manages 2,340 homes."
        ),
        *text("2. Roof repairs", style=SUBSECTION),
        *text(
            "Three tenders were received for the roofs of the estate in Bradford. Ms Marchetti proposed that the "
            "contract be awarded to Calder Roofing Ltd for £412,000. James Whitfield seconded the motion, and it "
            "was carried unanimously. Work starts on 4 May 2026."
        ),
        *text("3. Tenant survey", style=SUBSECTION),
        *text("Helen Zhou presented the survey, which 61 per cent of households returned. Tenants asked for:"),
        *bullets("Quicker repairs to heating", "Better lighting in car parks", "Evening opening at the office"),
        *text("4. Actions", style=SUBSECTION),
        *table(
            [
                ["Action", "Owner", "Due"],
                ["Sign the roofing contract", "Sofia Marchetti", "27 March 2026"],
                ["Publish the survey results", "Helen Zhou", "10 April 2026"],
                ["Draft next year's budget", "Thomas Lindqvist", "29 May 2026"],
            ],
            [235, 130, 100],
        ),
        *text("The next meeting will be held on 11 June 2026 in York."),
    ]


def travel_policy(is_revised: bool = False) -> list[Flowable]:
    """The second version changes nothing that the README or the sample questions ask about."""

    def version(first: T, second: T) -> T:
        return second if is_revised else first

    visas = [*text("4. Visas", style=SECTION), *text("The travel desk applies for any visa and pays its fee.")]
    return [
        *title("Travel Policy", "For all staff of Brightwater Instruments Ltd"),
        *fields({"Effective": version("1 February 2026", "1 September 2026"), "Owner": "Clara Jennings"}),
        *text("1. Booking", style=SECTION),
        *text(
            "Book every trip through the travel desk at least 14 days before you leave. Your line manager approves "
            "trips within the country, and the finance director approves trips abroad.",
            f"Take the train where the journey is under {version('four', 'six')} hours. Flights are in economy class, "
            "unless they last more than eight hours.",
        ),
        *text("2. Daily limits", style=SECTION),
        *text("The limits include tax. You need a receipt for any expense above €25."),
        *table(
            [
                ["City", "Hotel per night", "Meals per day"],
                ["London", "€210", version("€65", "€75")],
                ["Paris", "€190", "€60"],
                ["Berlin", "€150", "€50"],
                version(["Singapore", "€220", "€70"], ["Toronto", "€180", "€55"]),
            ],
            [185, 140, 140],
        ),
        *text("3. What is not refunded", style=SECTION),
        *bullets("Parking and speeding fines", "Alcohol and minibar charges", "Travel for family members"),
        *version([], visas),
        *text(version("4. Claims", "5. Claims"), style=SECTION),
        *text("Submit your claim within 30 days of your return. Approved claims are paid with the next salary."),
    ]


def lease(terms: dict[str, str]) -> list[Flowable]:
    particulars = {label: value for label, value in terms.items() if label[0].isupper()}
    return [
        *title("Commercial Lease", terms["Premises"]),
        *fields({"Landlord": "Wharfedale Estates Ltd"}),
        *text("1. Particulars", style=SECTION),
        *form(particulars),
        *text("2. Payment", style=SECTION),
        *text("The tenant pays the rent quarterly in advance. Interest is due on any sum that is 14 days late."),
        *text("3. Repairs", style=SECTION),
        *text("The tenant keeps the inside in good repair, and the landlord maintains the walls and the drains."),
        *text("4. Ending the lease", style=SECTION),
        *text(f"{terms.get('term', '')}Either party may leave early. The notice period is {terms['notice']}."),
    ]


def write(name: str, footer: str, story: list[Flowable]) -> None:
    def decorate(canvas, document) -> None:
        canvas.setFillColor(TEAL)
        canvas.rect(0, A4[1] - 14, A4[0], 14, stroke=0, fill=1)
        canvas.setFillColor(GREY)
        canvas.setFont("Helvetica", 8.5)
        canvas.drawString(65, 36, f"{footer} · A fictional sample")
        canvas.drawRightString(A4[0] - 65, 36, f"Page {document.page}")

    margins = {"leftMargin": 59, "rightMargin": 59, "topMargin": 56, "bottomMargin": 60}
    pdf = SimpleDocTemplate(str(FOLDER / name), pagesize=A4, title=footer, author="Doctally", invariant=True, **margins)
    pdf.build(story, onFirstPage=decorate, onLaterPages=decorate)


if __name__ == "__main__":
    write("Project_Details.pdf", "Digital services portfolio", project_details())
    write("Board_Minutes.pdf", "Minutes", board_minutes())
    write("Travel_Policy.pdf", "Travel policy", travel_policy())
    write("Travel_Policy_v2.pdf", "Travel policy", travel_policy(is_revised=True))
    (FOLDER / "Leases").mkdir(exist_ok=True)
    for place, terms in LEASES.items():
        write(f"Leases/Lease_{place}.pdf", "Lease", lease(terms))
