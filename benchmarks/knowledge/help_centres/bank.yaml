part: held out
documents:
  - {title: Lost or stolen card, text: "Freeze the card in the app at once, then order a replacement. It is free, and arrives in four working days."}
  - {title: Changing your PIN, text: "You can see your PIN in the app and change it at any cash machine. Three wrong tries block the card."}
  - {title: Cash withdrawals, text: "You may take out 500 dollars a day. Our own machines are free; others charge 2 dollars."}
  - {title: Using your card abroad, text: "There is no need to tell us that you are travelling. Purchases in another currency carry a fee of 1.5%."}
  - {title: International transfers, text: "Sending money to another country costs 6 dollars and takes two business days. You need the recipient's IBAN."}
  - {title: Overdrafts, text: "Apply in the app for an overdraft of up to 1,000 dollars. The interest rate is 19% a year."}
  - {title: Savings account, text: "Savings earn 3.2% interest, paid monthly. There is no minimum balance, and you can withdraw at any time."}
  - {title: Disputing a payment, text: "If you do not recognise a charge, tap it and choose Report. Do so within 60 days. We answer in ten days."}
  - {title: Statements, text: "Monthly statements for the last seven years can be downloaded as PDF. A paper copy costs 4 dollars."}
  - {title: Opening an account, text: "You must be 18 and live in the country. Have a passport or driving licence ready; it takes ten minutes."}
questions:
  Lost or stolen card: ["I lost my card", "someone stole my wallet", "I lost my card / How long until the new one comes?"]
  Changing your PIN: ["I forgot my PIN", "What is the savings rate? / How do I change my PIN?"]
  Cash withdrawals: ["What's the ATM limit?", "How much cash can I take out? / Is there a fee?"]
  Using your card abroad: ["Can I use my card in Spain?", "Do you charge foreign transaction fees?", "I lost my card / Do I need to notify you when I travel?"]
  International transfers: ["How do I send money overseas?", "Can I make an international transfer? / How long does it take?"]
  Overdrafts: ["Can I get an overdraft?", "Do you offer overdrafts? / What's the interest?"]
  Savings account: ["What interest do you pay on savings?", "Do you have a savings account? / Is there a minimum?"]
  Disputing a payment: ["There's a charge I didn't make", "How do I dispute a transaction?"]
  Statements: ["Where can I download my statement?", "Can I get an overdraft? / I need a paper statement"]
  Opening an account: ["What documents do I need to sign up?", "How old do you have to be to open an account?"]
unanswerable:
  - Do you offer mortgages?
  - Can I buy bitcoin?
  - How do I deposit a cheque?
  - Where is your nearest branch?
  - How do I close my account?
  - Do you support Google Pay?
  - Do you sell travel insurance?
  - Can I get an overdraft? / How do I change my address?
  - I lost my card / What's a good pasta recipe?
  - Do you have business accounts?
