"""The rules of planning. Nothing here touches Django, a model or a tool."""
