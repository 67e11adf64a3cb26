# Three kinds in one conversation: the journey runs a workflow, and then a team if there is a model.
format: 1
tools:
  - name: refund_order
    description: Refund an order from the sample shop
    workflow: refund
  - name: draft_refund_letter
    description: Write a short letter to a customer about their refund
    team: letters
    idempotent: true
    parameters:
      type: object
      properties: {item: {type: string}, amount: {type: string}, reason: {type: string}}
      required: [item, amount, reason]

workflows:
  - slug: refund
    description: Work out and book a refund in the sample shop. No money moves.
    inputs:
      number: {type: string, description: "The order: A0901 or A0902"}
      reason: {type: string, enum: [damaged, wrong size, not wanted], default: damaged}
    steps:
      - id: order
        description: What was bought, and for how much
        tool: sample_shop_receipt
        args: {number: "{{ inputs.number }}"}
      - id: amount
        description: The price, and the postage too if the item was damaged
        tool: calculate
        args:
          expression: "{{ steps.order.price }} + {{ steps.order.postage if inputs.reason == 'damaged' else 0 }}"
      - id: booking
        description: Book the refund
        tool: sample_shop_refund
        args: {number: "{{ inputs.number }}", amount: "{{ steps.amount }}"}

roles:
  - slug: letter-writer
    name: Hana
    profile: Customer care writer
    goal: Tell customers plainly what has been done for them
    watch: [UserRequirement]
    actions:
      - name: DraftLetter
        max_tokens: 150
        prompt: |
          {{ idea }}

          The refund has been made. Write the letter in three sentences, using only these facts.
          Begin with "Dear customer," and sign it "The sample shop".
  - slug: letter-editor
    name: Ivo
    profile: Customer care editor
    goal: Keep letters short and true
    watch: [DraftLetter]
    actions:
      - name: EditLetter
        max_tokens: 150
        file: letter.md
        prompt: |
          The facts:
          {{ idea }}

          The draft:
          {{ latest.DraftLetter }}

          Remove anything from the draft that the facts do not support. Give only the finished letter.

teams:
  - slug: letters
    name: Letter writers
    description: Drafts and edits a short letter to a customer
    roles: [letter-writer, letter-editor]

agents:
  - slug: support
    name: Support desk
    description: I refund orders from a sample shop
    greeting: This is the sample shop's support desk. Ask me for a refund of order A0901; nothing here is real.
    journeys:
      - slug: refund
        title: Get a refund
        when: [the customer wants a refund]
        examples:
          - I want a refund
          - I'd like a refund of order A0901
          - Can I get my money back?
          - My hoodie arrived damaged
          - I want to return my order
        fields:
          number: {description: the order number, pattern: 'A\d{4}'}
          reason:
            description: why they want a refund
            choices:
              damaged: [broken, torn, faulty]
              wrong size: [too small, too big]
              not wanted: [changed my mind]
        states:
          start:
            next: [{to: ask_number}]
          ask_number:
            ask: number
            reply: What is the order number? It looks like A0901.
            next: [{to: look_up}]
          look_up:
            tool: sample_shop_receipt
            args: {number: "{{ number }}"}
            next: [{to: not_found, if: error}, {to: ask_reason}]
          not_found:
            ask: number
            forget: [number]
            reply: I can't find a delivered order with that number. Could you check it?
            next:
              - {to: end, when: they give up, label: Never mind, examples: [never mind]}
              - {to: look_up}
          ask_reason:
            ask: reason
            reply: Is the {{ results.look_up.item }} damaged, the wrong size, or not wanted?
            next: [{to: confirm}]
          confirm:
            reply: Shall I refund the {{ results.look_up.item }} from order {{ number }}?
            next:
              - {to: refund, when: they confirm, label: "Yes", examples: [yes please, go ahead]}
              - {to: dropped, when: they decline, label: "No", examples: [no thanks]}
          dropped:
            reply: All right, I have changed nothing.
          refund:
            tool: refund_order
            args: {number: "{{ number }}", reason: "{{ reason }}"}
            next: [{to: person, if: error}, {to: letter}]
          person:
            handoff: The refund workflow failed.
          letter:
            tool: draft_refund_letter
            args:
              item: "{{ results.look_up.item }}"
              amount: "${{ results.refund.steps.booking.amount }}"
              reason: "{{ reason }}"
            next: [{to: done, if: error}, {to: done_with_letter}]
          done:
            reply: >-
              I have refunded ${{ results.refund.steps.booking.amount }}.
              Your reference is {{ results.refund.steps.booking.reference }}.
          done_with_letter:
            reply: |-
              I have refunded ${{ results.refund.steps.booking.amount }}. Your reference is {{ results.refund.steps.booking.reference }}.

              {{ result.text }}
