"""The address of each of the organiser's pages."""

from starlette.routing import Route

from fairslate.server.organiser import files, overview, settings, statements
from fairslate.server.organiser.visit import HOME, guard
from fairslate.server.store import NAME

ROUTES = [
    Route(HOME + path, endpoint, methods=[method])
    for method, path, endpoint in [
        ("GET", "", guard(overview.show)),
        ("GET", "/key/{token}", guard(overview.enter)),
        ("POST", "/status", guard(overview.set_status, overview.show)),
        ("POST", "/count-again", guard(overview.count_again, overview.show)),
        ("POST", "/set-aside", guard(overview.set_aside, overview.show)),
        ("POST", "/bring-back", guard(overview.bring_back, overview.show)),
        ("POST", "/final-round", guard(overview.start_final_round, overview.show)),
        ("GET", "/statements", guard(statements.show)),
        ("POST", "/statements", guard(statements.seed, statements.show)),
        ("POST", "/moderate", guard(statements.moderate, statements.show)),
        ("GET", "/reword", guard(statements.show_wording)),
        ("POST", "/reword", guard(statements.reword, statements.show_wording)),
        ("POST", "/withdraw", guard(statements.withdraw, statements.show)),
        ("POST", "/draft", guard(statements.draft)),
        ("GET", "/settings", guard(settings.show)),
        ("POST", "/settings", guard(settings.save, settings.show)),
        ("POST", "/invite", guard(settings.invite)),
        ("GET", "/poster", guard(files.poster)),
        ("GET", "/qr.svg", guard(files.qr_code)),
        ("GET", "/invitations.csv", guard(files.invitations)),
        ("GET", "/report.html", guard(files.report)),
        ("GET", "/export.zip", guard(files.export)),
        ("GET", f"/{NAME}", guard(files.backup)),
        ("GET", "/final-round.zip", guard(files.final_round)),
        ("GET", "/verification.html", guard(files.verification)),
    ]
]
