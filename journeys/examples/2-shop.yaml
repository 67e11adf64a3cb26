format: 1
agents:
  - slug: shop
    name: Shop assistant
    description: I take and track orders for a sample shop that sells T-shirts, hoodies and caps
    greeting: Welcome to the sample shop. I can take an order, track one, or answer questions such as "How much is shipping?". Nothing here is real.
    knowledge: [shop-help]
    journeys:
      - slug: order
        title: Place an order
        when: [the customer wants to buy something]
        examples:
          - I'd like two large hoodies
          - I want to place an order
          - Can I buy a T-shirt?
          - I need a new cap
          - Do you have a hoodie I can order?
        fields:
          product:
            description: what they want to buy
            choices: {T-shirt: [tshirt, shirt, tee], hoodie: [sweatshirt], cap: [hat]}
          size:
            choices: {small: [S], medium: [M], large: [L, big]}
          quantity: {type: integer, description: how many, min: 1, max: 20}
          email: {type: email, description: where the receipt goes}
        states:
          start:
            next: [{to: ask_product}]
          ask_product:
            ask: product
            reply: What would you like? We have T-shirts, hoodies and caps.
            next: [{to: ask_size}]
          ask_size:
            ask: size
            reply: Which size of {{ product }}?
            next: [{to: ask_quantity}]
          ask_quantity:
            ask: quantity
            reply: How many?
            next: [{to: ask_email}]
          ask_email:
            ask: email
            reply: Which email address should the receipt go to?
            next: [{to: quote}]
          quote:
            tool: sample_shop_quote
            args: {product: "{{ product }}", quantity: "{{ quantity }}"}
            next: [{to: confirm}]
          confirm:
            reply: >-
              That's {{ quantity }} × {{ size }} {{ product }} for ${{ result.total }}, with the receipt to
              {{ email }}. Shall I place the order?
            next:
              - {to: place, when: they confirm the order, label: "Yes", examples: [yes please, place the order]}
              - {to: dropped, when: they decline, label: "No", examples: [no thanks]}
          place:
            tool: sample_shop_order
            args: {product: "{{ product }}", size: "{{ size }}", quantity: "{{ quantity }}", email: "{{ email }}"}
            next: [{to: placed}]
          placed:
            reply: Done. Your order number is {{ result.number }}.
          dropped:
            reply: No problem, I haven't ordered anything.
      - slug: track
        title: Track an order
        when: [the customer asks where an order is]
        examples:
          - Where is my order A1001?
          - Track my parcel
          - When will my order arrive?
          - Has my package shipped yet?
        fields:
          number: {description: the order number, pattern: 'A\d{4}'}
        states:
          start:
            next: [{to: ask_number}]
          ask_number:
            ask: number
            reply: What is the order number? It looks like A1001.
            next: [{to: look_up}]
          look_up:
            tool: sample_shop_track
            args: {number: "{{ number }}"}
            next: [{to: found, if: result.found}, {to: not_found}]
          found:
            say: Tell them the order's status and when it arrives
            reply: Order {{ number }} is {{ result.status }} and arrives {{ result.arrives }}.
          not_found:
            ask: number
            forget: [number]
            reply: I can't find that order. Could you check the number?
            next:
              - {to: person, when: they cannot find the number, label: Ask a person, examples: [I lost it]}
              - {to: look_up}
          person:
            handoff: The customer cannot find their order.
    guidelines:
      - slug: opening-hours
        condition: the customer asks about opening hours
        examples: ["When are you open?", "What are your opening hours?"]
        action: Say that the shop is online and takes orders at any hour
        reply: We're online, so you can order at any hour.
    glossary:
      - name: relaxed fit
        synonyms: [loose fit]
        description: Cut about one size wider than usual. All our hoodies have it.
    capabilities:
      - title: Team orders
        description: For more than 20 of an item, ask for a person and we will send you a quote.
        examples: ["Do you take bulk orders?", "Can you kit out a whole team?"]
