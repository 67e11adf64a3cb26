format: 1
rehearsals:
  - slug: support-refund
    name: A refund, with its letter
    agent: support
    model: false
    turns:
      - say: I'd like a refund of order A0901
        path: [start, ask_number, look_up, ask_reason]
      - say: It arrived torn
        fields: {reason: damaged}
      - press: "Yes"
        path: [refund, letter, done_with_letter]
        tools:
          - name: refund_order
            args: {number: A0901, reason: damaged}
            result: {steps: {booking: {amount: 47, reference: R-1}}}
          - {name: draft_refund_letter, args: {amount: $47}, result: {text: "Dear customer, your refund is made."}}
        contains: [$47, R-1, Dear customer]

  - slug: support-refund-without-letter
    name: The letter cannot be written
    agent: support
    model: false
    turns:
      - say: I'd like a refund of order A0901
      - press: wrong size
      - press: "Yes"
        path: [refund, letter, done]
        tools:
          - {name: refund_order, result: {steps: {booking: {amount: 42, reference: R-2}}}}
          - {name: draft_refund_letter, error: No model is set up.}
        contains: [$42, R-2]

  - slug: support-refund-fails
    name: A refund that fails goes to a person
    agent: support
    model: false
    turns:
      - say: I'd like a refund of order A0901
      - press: damaged
      - press: "Yes"
        path: [refund, person]
        tools: [{name: refund_order, error: The bank is down.}]
        handoff: true

  - slug: support-second-thoughts
    name: Wrong numbers, and second thoughts
    agent: support
    model: false
    turns:
      - say: I'd like a refund of order A7777
        path: [start, ask_number, look_up, not_found]
      - press: Never mind
        path: [end]
      - say: I'd like a refund of order A7778
      - say: A0902
        path: [look_up, ask_reason]
      - press: not wanted
      - press: "No"
        path: [dropped]
        tools: []
