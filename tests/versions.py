"""A portfolio in two quarters, and the minutes of three meetings, each written in another way."""

from pdfs import flow, heading, item, table
from reportlab.platypus import PageBreak

FIRST = [
    ["Project", "Lead", "Location", "Budget", "Status", "Due"],
    ["Harbour Wall", "Ann Lee", "Leeds", "$1,200,000", "Green", "3 May 2026"],
    ["North Depot", "Bob Ray", "York", "$400,000", "Green", "1 June 2026"],
    ["Tram Link", "Cy Doyle", "Leeds", "$900,000", "Amber", "9 July 2026"],
    ["Library Roof", "Di Moss", "York", "$250,000", "Red", "2 April 2026"],
    ["Cycle Lanes", "Ed Shaw", "Hull", "$300,000", "Green", "7 August 2026"],
    ["Flood Gates", "Flo King", "Hull", "$700,000", "Red", "4 October 2026"],
]
SECOND = [
    ["Project", "Lead", "Location", "Cost", "Status", "Due"],
    ["Flood Gates", "Flo King", "Hull", "$0.7M", "Red", "2026-10-04"],
    ["Harbour Wall", "Ann Lee", "Leeds", "$1,500,000", "Red", "3 May 2026"],
    ["South Depot", "Gil Wood", "Leeds", "$150,000", "Green", "5 December 2026"],
    ["Tram Link", "Hal Nash", "Leeds", "$850,000", "Amber", "30 September 2026"],
    ["Library Roof", "Di Moss", "York", "$260,000", "Red", "2 April 2026"],
    ["Active Travel Routes", "Ed Shaw", "Hull", "$300,000", "Green", "7 August 2026"],
]


def portfolios(folder):
    """The newer one first, and with its table on another page."""
    widths = [110, 65, 60, 70, 50, 105]
    intro = "The board reviews the portfolio every quarter."
    return [
        flow(
            folder / f"portfolio_Q{quarter}.pdf",
            heading(f"Portfolio Report Q{quarter} 2026", 20),
            intro,
            *[PageBreak()] * (quarter - 1),
            heading("Projects"),
            table(rows, widths),
        )
        for quarter, rows in ((2, SECOND), (1, FIRST))
    ]


def minutes(folder):
    def meeting(month, *attendance):
        opening = heading("Board Minutes", 20), f"<b>Date:</b> 12 {month} 2026"
        business = heading("Finance"), "Mia Cole of the bank sent a letter, and the accounts were approved."
        return flow(folder / f"minutes_{month}.pdf", *opening, *attendance, *business)

    ticks = [
        ["Company", "Director", "Present"],
        ["Calder Roofing", "Helen Zhou", "Yes"],
        ["Bright Water", "Tom Lind", "No"],
        ["North Star", "Sofia Marchetti", "Yes"],
        ["Red Kite", "James Whitfield", "Yes (by phone)"],
    ]
    return [
        meeting(
            "January",
            "<b>Present:</b> Helen Zhou (Chair), Tom Lind, Sofia Marchetti and James Whitfield",
            "<b>Apologies:</b> Peter Abara",
        ),
        meeting("February", heading("Attendance"), table(ticks)),
        meeting(
            "March",
            heading("Members present"),
            *map(item, ["Dr Helen Zhou (Calder Roofing)", "Tom Lind", "James A. Whitfield"]),
            heading("Guests"),
            *map(item, ["Ravi Patel, Acme Holdings", "Treasurer (Una Price)"]),
        ),
    ]
