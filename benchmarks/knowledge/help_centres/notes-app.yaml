part: development
documents:
  - {title: Resetting your password, text: "Choose Forgot password on the sign-in page. We email a link that works for one hour. If it does not come, look in your spam folder."}
  - {title: Two-step verification, text: "Turn it on under Settings, Security, and scan the code with an authenticator app. Keep the ten recovery codes: they are the only way in if you lose your phone."}
  - {title: Plans and prices, text: "Free holds 200 notes. Pro costs 8 euros a month and has no limit. Team costs 14 euros a month for each member, and adds shared notebooks."}
  - {title: Cancelling a subscription, text: "Open Settings, Billing, and choose Cancel plan. You keep Pro until the end of the period that you paid for. We do not refund part of a month."}
  - {title: Exporting notes, text: "Choose File, Export to download every notebook as Markdown or PDF. A large export takes up to ten minutes, and arrives by email."}
  - {title: Importing from other apps, text: "You can bring in notes from Evernote, Notion and OneNote. Each import file may be up to 2 GB."}
  - {title: Working offline, text: "The desktop and phone apps work without a connection, and sync when you are back online. The web app needs the internet."}
  - {title: Sharing a notebook, text: "Press Share and enter a colleague's email address. Guests can read and comment; only members can edit."}
  - {title: Deleted notes, text: "A deleted note stays in the bin for 60 days, where you can restore it. After that it is gone for good."}
  - {title: Where data is stored, text: "Notes are encrypted and kept on servers in Frankfurt. We never use them for advertising."}
questions:
  Resetting your password: ["I forgot my password", "can't log in, how do I get a new password", "How do I reset my password? / The email never came", "How do I reset my password? / How long is the link valid?"]
  Two-step verification: ["Do you support 2FA?", "I lost my phone with the authenticator", "How much is Pro? / How do I turn on two-factor authentication?"]
  Plans and prices: ["How much does it cost?", "Is there a free version?", "How do I export? / What's the price of the team plan?"]
  Cancelling a subscription: ["How do I cancel?", "I want to stop paying for Pro", "How do I cancel my plan? / Do I get money back?"]
  Exporting notes: ["Can I download all my notes?", "How do I export my notes? / How long does it take?", "I forgot my password / Can I save as PDF?"]
  Importing from other apps: ["I'm moving from Evernote", "Can I import from Notion? / Is there a size limit?"]
  Working offline: ["Does it work on a plane with no wifi?", "Can I use it offline? / What about in the browser?"]
  Sharing a notebook: ["How do I invite a coworker?", "How do I share a notebook? / Can they edit it?"]
  Deleted notes: ["I deleted a note by accident", "How do I cancel? / Can I recover something from the trash?"]
  Where data is stored: ["Are my notes encrypted?", "Which country are your servers in?"]
unanswerable:
  - Is there a dark mode?
  - Do you have an API?
  - Can I change my username?
  - Does it run on Linux?
  - Can I record audio in a note?
  - Do you have a discount for charities?
  - How do I delete my account?
  - What is the capital of Peru?
  - How do I cancel? / What is your phone number?
  - Can I import from Notion? / Are there keyboard shortcuts?
  - How do I print a note?
  - hello
