"""The editor as an author sees it."""

from playwright.sync_api import expect


class Editor:
    def __init__(self, page):
        self.page = page
        self.panel = page.get_by_role("tabpanel")
        self.dialog = page.get_by_role("dialog")

    def open(self, journey):
        self.page.goto(f"/admin/journeys/journey/{journey.pk}/change/")
        expect(self.page.locator(".studio-canvas")).to_have_attribute("aria-busy", "false")
        return self

    def state(self, name):
        return self.page.locator(f'[data-state="{name}"]')

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def input(self, label, inside=None):
        return (inside or self.panel).get_by_label(label, exact=True)

    def transition(self, number):
        return self.page.get_by_role("group", name=f"Transition {number}")

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()

    def select(self, name):
        self.state(name).locator(".studio-card").click()
        expect(self.input("State name")).to_have_value(name)

    def name_it(self, name, kind="Say", words=None):
        """Fill in the state that was just added, whose name has the focus."""
        expect(self.input("State name")).to_be_focused()
        self.page.keyboard.type(name)
        self.page.keyboard.press("Enter")
        self.button(kind).click()
        if words:
            self.input("Exact words").fill(words)
        expect(self.state(name)).to_be_attached()

    def add_after(self, source, *details):
        self.select(source)
        self.button(f"Add a state after {source}").click()
        self.name_it(*details)

    def saved(self):
        expect(self.page.locator(".studio-saved")).to_have_text("Saved")

    def say(self, text, reply):
        self.input("Message").fill(text)
        self.input("Message").press("Enter")
        expect(self.page.get_by_role("log").locator(".agent").last).to_contain_text(reply)

    def confirm(self, action):
        self.dialog.get_by_role("button", name=action, exact=True).click()
        expect(self.dialog).to_have_count(0)

    def publish(self):
        self.button("Publish").click()
        self.confirm("Publish")
