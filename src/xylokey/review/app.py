"""The web application: its pages, its guards, and failures in plain words."""

import mimetypes
from http import HTTPStatus

from flask import Flask, Response, current_app, jsonify, redirect, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from xylokey.case import Identifiers, StaleError
from xylokey.errors import InputError
from xylokey.imaging.listing import MAX_SPECIMEN_IMAGES
from xylokey.report.content.wording import sentence
from xylokey.review import guards
from xylokey.review.routes import routes
from xylokey.review.shelf import Shelf
from xylokey.review.vocabulary import vocabulary

# Windows' registry often calls these plain text, which browsers refuse to run.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")
mimetypes.add_type("image/svg+xml", ".svg")


def create_app(shelf: Shelf) -> Flask:
    app = Flask(__name__)
    app.config["MAX_FORM_PARTS"] = MAX_SPECIMEN_IMAGES
    app.before_request(guards.refuse_strangers)
    app.after_request(guards.seal)
    app.register_error_handler(Exception, _failure)
    app.register_blueprint(routes)

    @app.before_request
    def open_desk() -> None:
        """After the guard, so that a stranger's request opens nothing."""
        if request.view_args and "desk" in request.view_args:
            request.view_args["desk"] = shelf.desk(request.view_args["desk"])

    @app.get("/")
    def start_page() -> ResponseReturnValue:
        if shelf.single and shelf.folders():
            return redirect(url_for("case.page", desk=shelf.root.name))
        return app.send_static_file("start.html")

    @app.get("/cases")
    def list_cases() -> Response:
        return jsonify(folder=str(shelf.root), cases=shelf.listing())

    @app.post("/cases")
    def start_case() -> Response:
        name = shelf.start(Identifiers.model_validate_json(request.get_data()))
        return jsonify(url=url_for("case.page", desk=name))

    app.add_url_rule("/vocabulary", view_func=vocabulary)
    return app


def _failure(error: Exception) -> Response:
    status: int = HTTPStatus.INTERNAL_SERVER_ERROR
    match error:
        case StaleError():
            status = HTTPStatus.CONFLICT
            words = "That was not done, because the case was changed in another window."
        case InputError():
            status, words = HTTPStatus.BAD_REQUEST, str(error)
        case ValidationError():
            status, words = HTTPStatus.BAD_REQUEST, f"That value cannot be used. {error.errors()[0]['msg']}."
        case HTTPException():
            status, words = error.code or status, sentence(error.description or error.name)
        case OSError():
            words = f"A file could not be read or written: {error.strerror} ({error.filename or 'the disk'})."
        case _:
            current_app.logger.exception("%s failed", request.path)
            words = (
                "That failed through a fault in xylokey. The window in which it was started has the details."
            )
    return Response(words, status, mimetype="text/plain")
