# Model-written and model-labelled, as are the other files here. A question is the customer's messages,
# parted by " / ", under the heading that answers the last of them.
part: development
example: shop-help
questions:
  Our return policy:
    - What is your return policy?
    - how long do I have to send something back
    - Do I have to pay for returns?
    - Do you take PayPal? / Can I return things?
    - Can I return a hoodie? / Where do I get the label?
    - Can I return a T-shirt? / Is it free?
  Refunds:
    - When will I get my money back?
    - How long does a refund take?
    - How do refunds work? / How long does it take?
  Exchanging for another size:
    - The hoodie is too small, can I swap it?
    - Can I exchange it for a bigger one?
  Damaged or wrong items:
    - My cap arrived torn
    - You sent me the wrong shirt, what now?
  Shipping costs:
    - How much is shipping?
    - is delivery free
    - I'd like two large hoodies / How much does postage cost?
    - Do you have express shipping? / How much is it?
    - What is your return policy? / How long does a refund take? / What does shipping cost?
  Delivery times:
    - How long does delivery take?
    - Can I get it by tomorrow?
  Shipping to other countries:
    - Do you ship to Canada?
    - can you deliver to Germany
    - Do you ship to the UK? / How long does that take?
    - Do you ship abroad? / Who pays customs?
  Missed deliveries:
    - What happens if I'm not at home?
  Size guide for T-shirts and hoodies:
    - What size should I get for a 40 inch chest?
    - Do the hoodies run large?
  Cap sizes:
    - Are the caps adjustable?
  Materials:
    - What are the hoodies made of?
    - How much is shipping? / Is the cotton organic?
  Washing:
    - Can I tumble dry it?
    - How do I wash the T-shirt? / And the cap?
    - Do you ship to Canada? / will it shrink
  Ways to pay:
    - Do you take PayPal?
    - What payment methods do you accept?
    - How long does delivery take? / Can I pay cash?
  When you are charged:
    - When do you charge my card?
  Gift cards:
    - Do you sell gift vouchers?
    - Do you have gift cards? / Do they expire?
  Receipts and invoices:
    - I need a VAT invoice
unanswerable:
  - Do you have a shop in London?
  - What are your opening hours?
  - Are you hiring?
  - Do you offer a student discount?
  - Can I get my logo printed on a hoodie?
  - What colours do the T-shirts come in?
  - Do you sell shoes?
  - How do I reset my password?
  - What's the weather like today?
  - Who is the president of France?
  - Do you do gift wrapping?
  - Where are your clothes manufactured?
  - How much is shipping? / Is there a loyalty programme?
  - What is your return policy? / How do I unsubscribe from the newsletter?
  - Do you take PayPal? / Tell me a joke
  - Can I change my delivery address?
  - blue
  - Do you ship to Canada? / thanks
