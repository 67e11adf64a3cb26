format: 1
knowledge:
  - slug: shop-help
    name: Sample shop's help pages
    documents:
      - id: returns
        title: Returns and exchanges
        text: |
          ## Our return policy

          You can return anything unworn within 30 days of delivery, free of charge. Print the label in your receipt and leave the parcel at any post office.

          ## Refunds

          Your money goes back to the card or account that you paid with. A refund takes up to five working days from the day the parcel reaches us.

          ## Exchanging for another size

          If something does not fit, tick "exchange" on the return label and write the size that you want. We send the new one as soon as the post office scans your parcel.

          ## Damaged or wrong items

          Send us a photo within 14 days if an item arrives damaged or is not what you ordered. We replace it, and you need not send it back.
      - id: shipping
        title: Shipping and delivery
        text: |
          ## Shipping costs

          Standard shipping costs $5, and is free for orders over $60. Express shipping costs $12.

          ## Delivery times

          Standard delivery takes three to five working days. Express orders placed before noon arrive the next working day.

          ## Shipping to other countries

          We ship abroad to Canada, the United Kingdom and the European Union for $15. International parcels take about two weeks, and import duties are paid by the buyer.

          ## Missed deliveries

          If nobody is home, the courier tries again the next day, and then keeps the parcel at a pick-up point for a week.
      - id: sizes
        title: Sizes and care
        text: |
          ## Size guide for T-shirts and hoodies

          Measure around your chest. Small fits 34 to 37 inches, medium 38 to 41, and large 42 to 45. Hoodies are cut wide, so take the smaller size if you are between two.

          ## Cap sizes

          Caps have an adjustable strap. Small fits a head of 21 inches, medium 22, and large 23 or more.

          ## Materials

          T-shirts and caps are made of organic cotton. Hoodies are 80% cotton and 20% recycled polyester.

          ## Washing

          Wash clothes inside out at 30 °C and let them dry in the air, since a tumble dryer may shrink them. Wash caps by hand.
      - id: payment
        title: Payment
        text: |
          ## Ways to pay

          We accept Visa, Mastercard, American Express, PayPal and Apple Pay. We do not take cash on delivery.

          ## When you are charged

          Your card is charged when the order leaves our warehouse, not when you place it.

          ## Gift cards

          Gift cards come in amounts from $10 to $200 and never expire. Enter the code at checkout.

          ## Receipts and invoices

          We email a receipt with every order. For an invoice with your company's name and tax number, reply to that email.
