from django.urls import path

from core.api.plain_routes import REFUSALS, PlainRoute, Reply, json_reply
from core.api.replies import ErrorReply
from core.api.responses import EVENT_STREAM
from journeys.inbox.ratings import Rating
from journeys.widget import public, replies, views

TOKEN = "widgetToken"
FRAMES = (replies.MessageFrame, replies.TextFrame, replies.ModeFrame, replies.ReadyFrame, ErrorReply)

pages = [
    path("widgets/", views.widget_page, name="widget-page"),
    path("widget/<str:slug>", public.look, name="widget"),
    path("widget/<str:slug>/sessions", public.begin, name="widget-sessions"),
    path("widget/<str:slug>/sign-out", public.sign_out, name="widget-sign-out"),
    path("widget/<str:slug>/messages", public.send, name="widget-messages"),
    path("widget/<str:slug>/rating", public.rate, name="widget-rating"),
    path("widget/<str:slug>/events", public.follow, name="widget-events"),
]
plain_routes = [
    PlainRoute(
        "widget_look",
        "GET",
        "/widget/{slug}",
        "What the widget shows at first. Each of its routes needs an `Origin` header that names one of its sites.",
        {"200": json_reply("The widget is published for this site.", replies.WidgetLook), **REFUSALS},
        query={"language": "string"},
    ),
    PlainRoute(
        "widget_begin",
        "POST",
        "/widget/{slug}/sessions",
        "Start a conversation, or go on with a signed-in visitor's.",
        {
            "200": json_reply(
                "Only an open conversation was asked for, and there is none.", replies.VisitorToken
            ),
            "201": json_reply("The token that the other routes take.", replies.VisitorToken),
            **REFUSALS,
        },
        body=public.Beginning,
    ),
    PlainRoute(
        "widget_sign_out",
        "POST",
        "/widget/{slug}/sign-out",
        "End this token.",
        {"204": Reply("It no longer works."), **REFUSALS},
        bearer=TOKEN,
    ),
    PlainRoute(
        "widget_send",
        "POST",
        "/widget/{slug}/messages",
        "Send a text or a choice.",
        {"202": json_reply("It is stored. The reply comes as events.", replies.AcceptedMessage), **REFUSALS},
        body=public.Said,
        bearer=TOKEN,
    ),
    PlainRoute(
        "widget_rate",
        "POST",
        "/widget/{slug}/rating",
        "Rate the conversation, in place of any earlier rating.",
        {"200": json_reply("The rating as it is kept.", Rating), **REFUSALS},
        body=Rating,
        bearer=TOKEN,
    ),
    PlainRoute(
        "widget_follow",
        "GET",
        "/widget/{slug}/events",
        "Follow the conversation until it ends.",
        {"200": Reply("The `data` of one server-sent event.", {EVENT_STREAM: FRAMES}), **REFUSALS},
        query={"min_offset": "integer"},
        bearer=TOKEN,
    ),
]
