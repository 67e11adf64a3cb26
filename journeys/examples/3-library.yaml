format: 1
tools:
  - name: library_sign_in
    description: Identify the member by their card number, and list their loans
    function: sample_library_member
    sets: {card: "{{ result.card }}"}

  - name: library_loan
    description: Look up one of the member's loans by its id
    function: sample_library_loan
    requires:
      - {if: result.card == variables.card, otherwise: That loan is not on your card.}

  - name: library_renew
    description: Renew one loan, by its id, for two weeks
    function: sample_library_renew
    lookups:
      book: {tool: library_loan, args: {loan: "{{ args.loan }}"}}
    requires:
      - if: not book.reserved
        otherwise: "{{ book.title }} is reserved by another member, so it cannot be renewed."
      - if: book.renewals < 1
        otherwise: "{{ book.title }} has been renewed once already."
    confirm: Renew {{ book.title }}, so that it is due in {{ book.days_left + 14 }} days?

  - name: library_catalogue
    description: List the books that can be reserved, with what each is about
    function: sample_library_catalogue

  - name: library_reserve
    description: Reserve a book from the catalogue, by its exact title
    function: sample_library_reserve
    bind: {card: "{{ variables.card }}"}
    lookups:
      shelves: {tool: library_catalogue}
    requires:
      - if: any(book.title == args.title for book in shelves)
        otherwise: The library has no book of that title.
    confirm: Reserve {{ args.title }} on card {{ args.card }}?

agents:
  - slug: library
    name: Library desk
    description: I renew and reserve books at a sample library
    greeting: >-
      This is a sample library, and your card's number is 1001. Ask me to renew your books.
      With a model connected, ask me anything about your loans or what to read next.
    instructions: |
      Members may keep a book for three weeks, and renew it once for two more.
      A book that another member has reserved cannot be renewed.
      Ask for the member's card number before you look at loans or reserve anything.
      Recommend only books from the catalogue.
    tools: [library_sign_in, library_loan, library_renew, library_catalogue, library_reserve]
    variables:
      - {name: card, description: the member's card number, once: true}
    journeys:
      - slug: renew
        title: Renew books
        when: [the member wants to choose which of their books to renew]
        examples:
          - I'd like to renew my books
          - Please renew some books for me
          - Extend my loans
        fields:
          card: {description: the library card's number, pattern: '\d{4}'}
          books:
            description: the books to renew
            options: results.sign_in.loans
            value: item.id
            label: "{{ item.title }}"
            many: true
        states:
          start:
            set: {card: "{{ card or variables.card }}"}  # a member who has signed in is not asked again
            next: [{to: ask_card}]
          ask_card:
            ask: card
            reply: What is your card's number?
            next: [{to: sign_in}]
          sign_in:
            tool: library_sign_in
            args: {card: "{{ card }}"}
            next: [{to: wrong_card, if: error}, {to: pick}]
          wrong_card:
            reply: I can't use that card. {{ error }}
          pick:
            ask: books
            reply: Which would you like to renew?
            next: [{to: renew}]
          renew:
            tool: library_renew
            for_each: books
            args: {loan: "{{ item }}"}
            next: [{to: refused, if: error}, {to: done}]
          refused:
            reply: "{{ error }}{% for book in result if book %} I have renewed {{ book.title }}.{% endfor %}"
          done:
            reply: "I have renewed {{ result | map(attribute='title') | join(' and ') }}."

      - slug: next-read
        title: Find a book to read
        when: [the member wants a recommendation]
        examples:
          - What should I read next?
          - Can you recommend a book?
        fields:
          card: {description: the library card's number, pattern: '\d{4}'}
          book:
            description: the book that they choose
            options: results.start
            value: item.title
        states:
          start:
            tool: library_catalogue
            args: {}
            next: [{to: advise}]
          advise:
            goal: Find the one book in the catalogue that the member would most like to read
            instructions: Ask what they enjoy, then suggest one or two books and say why.
            tools: [library_catalogue]
            fills: [book]
            reply: >-
              With a model I could advise you. Which title would you like:
              {{ results.start | map(attribute='title') | join(', ') }}?
            set: {card: "{{ card or variables.card }}"}
            next: [{to: ask_card}]
          ask_card:
            ask: card
            reply: To reserve it, what is your card's number?
            next: [{to: sign_in}]
          sign_in:
            tool: library_sign_in
            args: {card: "{{ card }}"}
            next: [{to: wrong_card, if: error}, {to: reserve}]
          wrong_card:
            reply: I can't use that card. {{ error }}
          reserve:
            tool: library_reserve
            args: {title: "{{ book }}"}
            next: [{to: done}]
          done:
            reply: "{{ book }} is waiting for you. Please collect it within {{ result.collect_within_days }} days."
