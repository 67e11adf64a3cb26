format: 1
rehearsals:
  - slug: shop-corrected-order
    name: An order, corrected before it is confirmed
    agent: shop
    model: false
    turns:
      - say: I'd like two large hoodies
        journey: order
        fields: {product: hoodie, size: large, quantity: 2}
        contains: [email address]
      - say: ada@example.com
        path: [quote, confirm]
        contains: [$84]
      - say: Actually, make that four
        fields: {quantity: 4}
        tools: [sample_shop_quote]
        contains: [$168, "Shall I place the order?"]
      - press: "Yes"
        path: [place, placed]
        tools:
          - name: sample_shop_order
            args: {product: hoodie, size: large, quantity: 4, email: ada@example.com}
            result: {number: A2001}
        contains: [A2001]

  - slug: shop-declined-order
    name: An order that is declined
    agent: shop
    model: false
    turns:
      - say: I want to place an order
        path: [start, ask_product]
      - say: a hat
        contains: ["Which size of cap?"]
      - press: small
      - say: one
      - say: ada@example.com
        contains: [$15]
      - say: no thanks
        path: [dropped]
        tools: []

  - slug: shop-track-order
    name: Tracking, with a side question
    agent: shop
    model: false
    turns:
      - say: Track my parcel
        journey: track
        path: [start, ask_number]
      - say: What are your opening hours?
        path: []
        contains: [any hour, "What is the order number?"]
      - say: A1001
        path: [look_up, found]
        contains: [on its way]

  - slug: shop-lost-order
    name: A lost order goes to a person
    agent: shop
    model: false
    turns:
      - say: Where is my order A9999?
        path: [start, ask_number, look_up, not_found]
      - say: A9998
        path: [look_up, not_found]
      - press: Ask a person
        path: [person]
        handoff: true
      - hand_back: true
