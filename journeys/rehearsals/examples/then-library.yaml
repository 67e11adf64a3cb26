format: 1
rehearsals:
  - slug: library-renew-two
    name: Two books are renewed together, and not again
    agent: library
    model: false
    turns:
      - say: I'd like to renew my books
      - say: "1001"
        path: [sign_in, pick]
        choices: [Moby-Dick, Middlemarch, Dracula]
      - press: [Moby-Dick, Middlemarch]
        lookups:
          - name: library_loan
            args: {loan: L1}
            result: {card: "1001", title: Moby-Dick, reserved: false, renewals: 0, days_left: 2}
        fields: {books: [L1, L2]}
        changes: []
        contains: ["Renew Moby-Dick, so that it is due in 16 days?", Renew Middlemarch]
      - press: "Yes"
        changes:
          - {name: library_renew, args: {loan: L1}, result: {title: Moby-Dick}}
          - {name: library_renew, args: {loan: L2}, result: {title: Middlemarch}}
        contains: [I have renewed Moby-Dick and Middlemarch.]
      - say: Extend my loans
        path: [start, ask_card, sign_in, pick]
      - say: the first one
        lookups:
          - name: library_loan
            args: {loan: L1}
            result: {card: "1001", title: Moby-Dick, reserved: false, renewals: 1}
        changes: [{name: library_renew, refused: true}]
        contains: [renewed once already]

  - slug: library-reserved-book
    name: A rule refuses a reserved book
    agent: library
    model: false
    turns:
      - say: I'd like to renew my books
      - say: "1001"
      - say: Dracula
        path: [renew, refused]
        tools: [{name: library_renew, args: {loan: L3}, refused: true}]
        contains: [reserved by another member]

  - slug: library-unknown-card
    name: An unknown card gets nothing
    agent: library
    model: false
    turns:
      - say: Extend my loans
      - say: "9999"
        path: [sign_in, wrong_card]
      - say: What should I read next?
      - say: Persuasion
      - say: "9999"
        path: [sign_in, wrong_card]
        changes: []

  - slug: library-reserve
    name: A book is chosen and reserved
    agent: library
    model: false
    turns:
      - say: What should I read next?
        path: [start, advise]
      - say: Frankenstein
        fields: {book: Frankenstein}
      - say: "1001"
        contains: ["Reserve Frankenstein on card 1001?"]
      - press: "Yes"
        changes:
          - {name: library_reserve, args: {card: "1001", title: Frankenstein}, result: {collect_within_days: 7}}
        contains: [within 7 days]
