"""The web application. Django must be set up before this is imported, as `kinescore serve` does."""

from channels.auth import AuthMiddlewareStack
from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.handlers.asgi import ASGIHandler
from django.urls import re_path

from kinescore.config.guards import limit_bodies, refuse_socket, same_origin_only
from kinescore.inference.urls import websocket_urlpatterns

sockets = URLRouter([*websocket_urlpatterns, re_path("", refuse_socket)])  # type: ignore[arg-type]

application = ProtocolTypeRouter(
    {"http": limit_bodies(ASGIHandler()), "websocket": same_origin_only(AuthMiddlewareStack(sockets))}
)
