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
tools:
  - name: charge
    description: charge
    parameters:
      type: object
      properties:
        ref:
          type: string
      required: [ref]
    http:
      method: POST
      url: https://shop.example/charge
  - name: draft_refund_letter
    description: Write a short letter to a customer about their refund
    parameters:
      type: object
      properties:
        item:
          type: string
        amount:
          type: string
        reason:
          type: string
      required: [item, amount, reason]
    idempotent: true
    team: letters
  - name: library_catalogue
    description: List the books that can be reserved, with what each is about
    function: sample_library_catalogue
  - name: library_loan
    description: Look up one of the member's loans by its id
    requires:
      - if: result.card == variables.card
        otherwise: That loan is not on your card.
    function: sample_library_loan
  - name: library_renew
    description: Renew one loan, by its id, for two weeks
    lookups:
      book:
        tool: library_loan
        args:
          loan: '{{ args.loan }}'
    requires:
      - if: not book.reserved
        otherwise: '{{ book.title }} is reserved by another member, so it cannot be renewed.'
      - if: book.renewals < 1
        otherwise: '{{ book.title }} has been renewed once already.'
    confirm: Renew {{ book.title }}, so that it is due in {{ book.days_left + 14 }} days?
    function: sample_library_renew
  - name: library_reserve
    description: Reserve a book from the catalogue, by its exact title
    bind:
      card: '{{ variables.card }}'
    lookups:
      shelves:
        tool: library_catalogue
    requires:
      - if: any(book.title == args.title for book in shelves)
        otherwise: The library has no book of that title.
    confirm: Reserve {{ args.title }} on card {{ args.card }}?
    function: sample_library_reserve
  - name: library_sign_in
    description: Identify the member by their card number, and list their loans
    sets:
      card: '{{ result.card }}'
    function: sample_library_member
  - name: look
    description: look
    parameters:
      type: object
      properties:
        ref:
          type: string
      required: [ref]
    http:
      url: https://shop.example/look
  - name: refund_order
    description: Refund an order from the sample shop
    workflow: refund
roles:
  - slug: advocate
    name: Dana
    profile: Researcher
    goal: Find the strongest points in favour
    watch: [UserRequirement]
    actions:
      - name: ArgueFor
        prompt: |
          The topic: {{ idea }}
          {% if context != idea %}Also take this into account: {{ context }}
          {% endif %}
          List the three strongest points in favour, in one sentence each.
        max_tokens: 400
  - slug: architect
    name: Bob
    profile: Architect
    goal: Design the simplest program that meets the requirements
    constraints: Use no libraries unless they are asked for
    watch: [WritePRD]
    actions:
      - name: WriteDesign
        prompt: |
          The requirements:
          {{ context }}

          Write a short technical design for "{{ idea }}" in Markdown, under the headings Data and Functions.
          Unless the request says otherwise, the program is one web page, index.html, in plain JavaScript.
          List the few variables and functions that it needs, one line each. Write no code.
        file: docs/design.md
        max_tokens: 900
  - slug: closer
    name: Closer
    watch: [WriteLeft, WriteRight]
    wait_for: all
    actions:
      - name: Charge
        tool: charge
        args:
          ref: '{{ idea }}'
  - slug: columnist
    name: Farah
    profile: Writer
    goal: Write a short, balanced article
    constraints: Invent no figures and no quotations
    watch: [ArgueFor, ArgueAgainst]
    wait_for: all
    actions:
      - name: WriteArticle
        prompt: |
          In favour:
          {{ latest.ArgueFor }}

          Against:
          {{ latest.ArgueAgainst }}
          {% for message in news if message.cause_by not in ["ArgueFor", "ArgueAgainst"] %}
          {{ message.name }} asks for these changes: {{ message }}
          {% endfor %}
          Write an article of about 150 words on "{{ idea }}", with a title, that weighs both sides.
        file: article.md
        max_tokens: 700
  - slug: editor
    name: Editor
    profile: Editor in chief
    watch: [Accepted]
    human: true
    actions:
      - name: SignOff
        prompt: |
          Publish this article? To send it back, say what should change and reject it.

          {{ latest.WriteArticle }}
        routes:
          - cause_by: Published
          - cause_by: SentBack
            send_to: [columnist]
  - slug: engineer
    name: Carol
    profile: Engineer
    goal: Write complete, working code that follows the design
    constraints: Leave no placeholders and no TODO comments
    watch: [WriteDesign]
    actions:
      - name: WriteCode
        prompt: |
          The requirements:
          {{ latest.WritePRD }}

          The design:
          {{ context }}

          Write the whole program for "{{ idea }}", with no explanation.
          Unless the design names other files, it is one file, index.html, with its style and script inside.
        files: true
  - slug: left
    name: Left
    watch: [UserRequirement]
    actions:
      - name: WriteLeft
        prompt: Write about {{ idea }}
        file: Left.md
  - slug: letter-editor
    name: Ivo
    profile: Customer care editor
    goal: Keep letters short and true
    watch: [DraftLetter]
    actions:
      - name: EditLetter
        prompt: |
          The facts:
          {{ idea }}

          The draft:
          {{ latest.DraftLetter }}

          Remove anything from the draft that the facts do not support. Give only the finished letter.
        file: letter.md
        max_tokens: 150
  - slug: letter-writer
    name: Hana
    profile: Customer care writer
    goal: Tell customers plainly what has been done for them
    watch: [UserRequirement]
    actions:
      - name: DraftLetter
        prompt: |
          {{ idea }}

          The refund has been made. Write the letter in three sentences, using only these facts.
          Begin with "Dear customer," and sign it "The sample shop".
        max_tokens: 150
  - slug: product-manager
    name: Alice
    profile: Product manager
    goal: Turn an idea into clear, short requirements
    constraints: Keep to what was asked. Write in the language of the request
    watch: [UserRequirement]
    actions:
      - name: WritePRD
        prompt: |
          The product: {{ idea }}
          {% if context != idea %}The change that is asked for now: {{ context }}
          {% endif %}
          Write its product requirements in Markdown, under the headings Goal and Requirements.
          The goal is one sentence. The requirements are a numbered list of at most five short lines,
          only the essentials. Write no code.
        file: docs/prd.md
        max_tokens: 700
  - slug: reviewer
    name: Gus
    profile: Reviewer
    goal: Let through only clear, balanced articles
    watch: [WriteArticle]
    actions:
      - name: Review
        prompt: |
          The article:
          {{ context }}

          Review it in at most three sentences.
        routes:
          - cause_by: Accepted
            when: it is clear and gives both sides
          - cause_by: Revise
            when: it is unclear or one-sided
            send_to: [columnist]
            limit: 2
        max_tokens: 500
  - slug: right
    name: Right
    watch: [UserRequirement]
    actions:
      - name: WriteRight
        prompt: Write about {{ idea }}
        file: Right.md
  - slug: sceptic
    name: Emil
    profile: Sceptic
    goal: Find the strongest objections
    watch: [UserRequirement]
    actions:
      - name: ArgueAgainst
        prompt: |
          The topic: {{ idea }}
          {% if context != idea %}Also take this into account: {{ context }}
          {% endif %}
          List the three strongest objections, in one sentence each.
        max_tokens: 400
  - slug: software-analyst
    name: Hana
    profile: Analyst
    goal: Turn an idea into requirements that can be tested
    constraints: Keep to what was asked. Write in the language of the request
    watch: [UserRequirement]
    actions:
      - name: WriteRequirements
        prompt: |
          The product: {{ idea }}
          {% if context != idea %}The change that is asked for now: {{ context }}
          {% endif %}
          Write its requirements in Markdown, under the headings Goal and Requirements.
          The goal is one sentence. The requirements are a numbered list of at most eight short lines,
          each something that a user can see to be true. Write no code.
        file: docs/requirements.md
        max_tokens: 900
  - slug: software-debugger
    name: Lea
    profile: Debugger
    goal: Make the tests pass by mending what is wrong
    constraints: Never remove or weaken a test that agrees with the requirements
    watch: [Failed]
    actions:
      - name: Repair
        prompt: |
          The requirements:
          {{ latest.WriteRequirements }}

          The design:
          {{ latest.WriteInterfaces }}
          {% for path, content in files | items if ".md" not in path %}
          File: {{ path }}
          ````
          {{ content }}
          ````
          {% endfor %}
          The tests failed, or none ran:
          {{ context }}

          Find the cause and mend it. Change a test only if it contradicts the requirements or the design.
          Leave alone the files that need no change.
        files: true
  - slug: software-designer
    name: Ivo
    profile: Software designer
    goal: Design the simplest program that meets the requirements and can be tested
    constraints: Use only the standard library, since nothing can be installed and there is no network
    watch: [WriteRequirements]
    mode: by_order
    actions:
      - name: WriteInterfaces
        prompt: |
          The requirements:
          {{ context }}

          Write a short technical design for "{{ idea }}" in Markdown, under the headings Files and Interface.
          Use one of these two layouts, with all files in one folder:
          - If it is asked for in Python, or runs in a terminal: one or two Python modules.
          - Otherwise a web page. logic.js holds the rules, touches no DOM, and ends by setting module.exports
            if module is defined. index.html holds the style and the user interface, and loads logic.js.

          Under Interface, give each function that tests can call, with its exact name, arguments and result.
          The tests and the code will both be written from this design, so leave nothing to guess. Write no code.
        file: docs/design.md
        max_tokens: 1500
      - name: PlanTasks
        prompt: |
          The design:
          {{ latest.WriteInterfaces }}

          List the files to write, each after those that it needs, with one sentence on its task.
          Leave out tests and documents.
        output:
          type: object
          properties:
            language:
              type: string
              enum: [python, javascript]
            tasks:
              type: array
              minItems: 1
              maxItems: 8
              items:
                type: object
                properties:
                  file:
                    type: string
                  task:
                    type: string
                required: [file, task]
                additionalProperties: false
          required: [language, tasks]
          additionalProperties: false
        max_tokens: 600
  - slug: software-programmer
    name: Jun
    profile: Programmer
    goal: Write complete, working code that follows the design
    constraints: Leave no placeholders and no TODO comments
    watch: [PlanTasks]
    actions:
      - name: WriteFile
        prompt: |
          The requirements:
          {{ latest.WriteRequirements }}

          The design:
          {{ latest.WriteInterfaces }}
          {% for task in latest.PlanTasks.tasks if task.file != item.file and task.file in files %}
          {{ task.file }} is written:
          ````
          {{ files[task.file] }}
          ````
          {% endfor %}
          Write {{ item.file }}: {{ item.task }}
          Give the whole file in one code block, with no explanation.
        for_each: latest.PlanTasks.tasks
        file: '{{ item.file }}'
  - slug: software-test-runner
    name: CI
    profile: Runs the tests
    watch: [WriteFile, WriteTests, Repair]
    actions:
      - name: RunTests
        run:
          - sh
          - -c
          - if [ "$0" = python ]; then python3 -m unittest test_program; else node --test --test-reporter=spec program.test.js;
            fi
          - '{{ latest.PlanTasks.language }}'
        routes:
          - cause_by: Passed
            if: output.exit_code == 0 and "Ran 0 tests" not in output.stderr
          - cause_by: Failed
            if: output.exit_code != 127
            limit: 3
  - slug: software-test-writer
    name: Kai
    profile: Test engineer
    goal: Write tests that fail when a requirement is not met
    constraints: Test only what the requirements and the design promise
    watch: [PlanTasks]
    actions:
      - name: WriteTests
        prompt: |
          The requirements:
          {{ latest.WriteRequirements }}

          The design:
          {{ latest.WriteInterfaces }}

          Write a short test for each requirement that can be checked through the design's interface.
          {% if latest.PlanTasks.language == "python" -%}
          Use unittest. The tests lie beside the modules, and keep any data in a temporary folder.
          {%- else -%}
          Use node:test and node:assert, and load the code with require("./logic.js"). There is no browser.
          {%- endif %}
          No test may depend on chance. Give the whole file in one code block, with no explanation.
        file: '{{ ''test_program.py'' if latest.PlanTasks.language == ''python'' else ''program.test.js'' }}'
teams:
  - slug: letters
    name: Letter writers
    description: Drafts and edits a short letter to a customer
    roles: [letter-writer, letter-editor]
  - slug: newsroom
    name: Newsroom
    description: Argues both sides of a topic at once, drafts and reviews an article, and asks you to sign it off.
    roles: [advocate, sceptic, columnist, reviewer, editor]
    rounds: 14
    result: WriteArticle
  - slug: software
    name: Software team
    description: Turns a one-line idea into requirements, a design and code.
    roles: [product-manager, architect, engineer]
  - slug: software-tested
    name: Software team with tests
    description: Writes requirements, a design, code and tests, runs the tests, and repairs what fails.
    roles:
      - software-analyst
      - software-designer
      - software-programmer
      - software-test-writer
      - software-test-runner
      - software-debugger
    rounds: 10
  - slug: trio
    name: Trio
    roles: [left, right, closer]
workflows:
  - slug: refund
    description: Work out and book a refund in the sample shop. No money moves.
    inputs:
      number:
        type: string
        description: 'The order: A0901 or A0902'
      reason:
        type: string
        enum: [damaged, wrong size, not wanted]
        default: damaged
    steps:
      - id: order
        description: What was bought, and for how much
        tool: sample_shop_receipt
        args:
          number: '{{ inputs.number }}'
      - id: amount
        description: The price, and the postage too if the item was damaged
        tool: calculate
        args:
          expression: '{{ steps.order.price }} + {{ steps.order.postage if inputs.reason == ''damaged'' else 0 }}'
      - id: booking
        description: Book the refund
        tool: sample_shop_refund
        args:
          number: '{{ inputs.number }}'
          amount: '{{ steps.amount }}'
  - slug: settle
    description: Pay
    inputs:
      ref:
        type: string
    steps:
      - id: one
        tool: look
        args:
          ref: '{{ inputs.ref }}'
      - id: two
        tool: look
        args:
          ref: '{{ inputs.ref }}'
      - id: pay
        tool: charge
        args:
          ref: '{{ inputs.ref }}'
        after: [one, two]
  - slug: trip-budget
    description: What a road trip costs for each traveller, and the day it ends
    inputs:
      miles:
        type: number
        default: 420
        description: The distance there and back
      start:
        type: string
        default: '2027-06-04'
        description: The first day, as YYYY-MM-DD
      nights:
        type: integer
        minimum: 1
        default: 3
      travellers:
        type: integer
        default: 4
    steps:
      - id: distance
        description: The distance in kilometres
        tool: convert_units
        args:
          value: '{{ inputs.miles }}'
          from_unit: mile
          to_unit: km
      - id: last_day
        description: The day the trip ends
        tool: add_to_date
        args:
          date: '{{ inputs.start }}'
          days: '{{ inputs.nights }}'
      - id: room_rate
        description: The cheapest room that sleeps everyone
        tool: query_csv
        args:
          text: |
            hotel,sleeps,rate
            Harbour Inn,2,85
            Pine Lodge,4,140
            Old Mill,8,210
          query: min([?sleeps >= `{{ inputs.travellers }}`].rate)
      - id: fuel
        description: Fuel, at 6.5 litres for 100 km and 1.80 a litre
        tool: calculate
        args:
          expression: round({{ steps.distance }} / 100 * 6.5 * 1.80, 2)
      - id: lodging
        description: The room, for every night
        tool: calculate
        args:
          expression: '{{ steps.room_rate }} * {{ inputs.nights }}'
      - id: each
        description: The cost for each traveller
        tool: calculate
        args:
          expression: round(({{ steps.fuel }} + {{ steps.lodging }}) / {{ inputs.travellers }}, 2)
scenes:
  - slug: client-management
    name: Client management
    keywords: [client, 客户端管理, 客户端, 客户管理]
    planning: Find the client and check its state before acting on it. Use its id, not its name, and touch only
      the clients that the task names.
    reflection: Tell a wrong id (a parameter error) from a client that is offline (an external error). Do not create
      a second client because a look-up failed.
  - slug: general
    name: General
    planning: Look things up before changing them.
    reflection: An error often says what the tool expects.
  - slug: load-forecasting
    name: Load forecasting
    keywords: [load forecast, demand forecast, power load, 负荷预测, 负荷, 用电预测]
    planning: Get the load history and any weather or calendar data in parallel, clean them, then train or choose
      a model, forecast, and report its error. Keep units, time zone and interval the same throughout.
    reflection: Look for too short a history, gaps, a mismatched interval, or a model or data id that was not taken
      from the step that made it.
  - slug: natural-language-modelling
    name: Natural-language modelling
    keywords: [modelling, modeling, data model, entity, ontology, 自然语言建模, 建模]
    planning: Find the entities, attributes and relations in the description first. Create each entity before the
      relations that name it, keep the user's own terms, and validate the model last.
    reflection: Look for an entity that was named but never created, a duplicate name, or an attribute of the wrong
      type. If the description is ambiguous, stop and say what is missing.
  - slug: plc-control
    name: PLC control
    keywords: [plc, modbus, opc ua, setpoint, PLC控制, 控制器, 设备控制]
    planning: Connect, read the current value, write, then read it back, strictly in that order. Never write to
      one device in parallel, and never guess an address, a unit or a setpoint.
    reflection: Check the address, data type and permitted range. Stop on an interlock, an alarm or a lost connection,
      and never try another value or address just to get a write accepted.
  - slug: tool-management
    name: Tool management
    keywords:
      - tool registry
      - register tool
      - register a tool
      - unregister
      - 工具管理
      - 工具注册
      - 注册工具
    planning: List or look up a tool before registering, changing or removing it. Use the id that the look-up returns,
      and confirm the change afterwards.
    reflection: '"Already exists" calls for an update, and "not found" for a look-up first. A refused permission
      cannot be mended by trying again.'
agents:
  - slug: desk
    name: Desk
    journeys:
      - slug: pay
        title: Pay a bill
        when: [they want to pay]
        examples: [I want to pay my bill]
        states:
          start:
            next:
              - to: confirm
          confirm:
            say: Ask whether to charge their card
            reply: Shall I charge your card?
            next:
              - to: charge
                when: they agree
                label: 'Yes'
                examples: ['yes']
              - to: declined
                when: they refuse
                label: 'No'
                examples: ['no']
          charge:
            tool: charge
            args:
              ref: '{{ variables.ref }}'
            next:
              - to: done
          declined:
            say: Say that nothing was charged
            reply: Nothing was charged.
          done:
            say: Say that it is paid
            reply: It is paid.
  - slug: library
    name: Library desk
    description: I renew and reserve books at a sample library
    instructions: |
      Members may keep a book for three weeks, and renew it once for two more.
      A book that another member has reserved cannot be renewed.
      Ask for the member's card number before you look at loans or reserve anything.
      Recommend only books from the catalogue.
    tools:
      - library_sign_in
      - library_loan
      - library_renew
      - library_catalogue
      - library_reserve
    greeting: This is a sample library, and your card's number is 1001. Ask me to renew your books. With a model
      connected, ask me anything about your loans or what to read next.
    journeys:
      - slug: renew
        title: Renew books
        when: [the member wants to choose which of their books to renew]
        examples: [I'd like to renew my books, Please renew some books for me, Extend my loans]
        fields:
          card:
            description: the library card's number
            pattern: \d{4}
          books:
            description: the books to renew
            many: true
            options: results.sign_in.loans
            value: item.id
            label: '{{ item.title }}'
        states:
          start:
            set:
              card: '{{ card or variables.card }}'
            next:
              - to: ask_card
          ask_card:
            ask: card
            reply: What is your card's number?
            next:
              - to: sign_in
          sign_in:
            tool: library_sign_in
            args:
              card: '{{ card }}'
            next:
              - to: wrong_card
                if: error
              - to: pick
          wrong_card:
            reply: I can't use that card. {{ error }}
          pick:
            ask: books
            reply: Which would you like to renew?
            next:
              - to: renew
          renew:
            tool: library_renew
            args:
              loan: '{{ item }}'
            for_each: books
            next:
              - to: refused
                if: error
              - to: done
          refused:
            reply: '{{ error }}{% for book in result if book %} I have renewed {{ book.title }}.{% endfor %}'
          done:
            reply: I have renewed {{ result | map(attribute='title') | join(' and ') }}.
      - slug: next-read
        title: Find a book to read
        when: [the member wants a recommendation]
        examples: ['What should I read next?', 'Can you recommend a book?']
        fields:
          card:
            description: the library card's number
            pattern: \d{4}
          book:
            description: the book that they choose
            options: results.start
            value: item.title
        states:
          start:
            tool: library_catalogue
            args: {}
            next:
              - to: advise
          advise:
            reply: 'With a model I could advise you. Which title would you like: {{ results.start | map(attribute=''title'')
              | join('', '') }}?'
            goal: Find the one book in the catalogue that the member would most like to read
            instructions: Ask what they enjoy, then suggest one or two books and say why.
            tools: [library_catalogue]
            fills: [book]
            set:
              card: '{{ card or variables.card }}'
            next:
              - to: ask_card
          ask_card:
            ask: card
            reply: To reserve it, what is your card's number?
            next:
              - to: sign_in
          sign_in:
            tool: library_sign_in
            args:
              card: '{{ card }}'
            next:
              - to: wrong_card
                if: error
              - to: reserve
          wrong_card:
            reply: I can't use that card. {{ error }}
          reserve:
            tool: library_reserve
            args:
              title: '{{ book }}'
            next:
              - to: done
          done:
            reply: '{{ book }} is waiting for you. Please collect it within {{ result.collect_within_days }} days.'
    variables:
      - name: card
        description: the member's card number
        once: true
  - slug: shop
    name: Shop assistant
    description: I take and track orders for a sample shop that sells T-shirts, hoodies and caps
    knowledge: [shop-help]
    greeting: Welcome to the sample shop. I can take an order, track one, or answer questions such as "How much
      is shipping?". Nothing here is real.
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
            choices:
              T-shirt: [tshirt, shirt, tee]
              hoodie: [sweatshirt]
              cap: [hat]
          size:
            choices:
              small: [S]
              medium: [M]
              large: [L, big]
          quantity:
            type: integer
            description: how many
            min: 1
            max: 20
          email:
            type: email
            description: where the receipt goes
        states:
          start:
            next:
              - to: ask_product
          ask_product:
            ask: product
            reply: What would you like? We have T-shirts, hoodies and caps.
            next:
              - to: ask_size
          ask_size:
            ask: size
            reply: Which size of {{ product }}?
            next:
              - to: ask_quantity
          ask_quantity:
            ask: quantity
            reply: How many?
            next:
              - to: ask_email
          ask_email:
            ask: email
            reply: Which email address should the receipt go to?
            next:
              - to: quote
          quote:
            tool: sample_shop_quote
            args:
              product: '{{ product }}'
              quantity: '{{ quantity }}'
            next:
              - to: confirm
          confirm:
            reply: That's {{ quantity }} × {{ size }} {{ product }} for ${{ result.total }}, with the receipt to
              {{ email }}. Shall I place the order?
            next:
              - to: place
                when: they confirm the order
                label: 'Yes'
                examples: [yes please, place the order]
              - to: dropped
                when: they decline
                label: 'No'
                examples: [no thanks]
          place:
            tool: sample_shop_order
            args:
              product: '{{ product }}'
              size: '{{ size }}'
              quantity: '{{ quantity }}'
              email: '{{ email }}'
            next:
              - to: placed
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
          number:
            description: the order number
            pattern: A\d{4}
        states:
          start:
            next:
              - to: ask_number
          ask_number:
            ask: number
            reply: What is the order number? It looks like A1001.
            next:
              - to: look_up
          look_up:
            tool: sample_shop_track
            args:
              number: '{{ number }}'
            next:
              - to: found
                if: result.found
              - to: not_found
          found:
            say: Tell them the order's status and when it arrives
            reply: Order {{ number }} is {{ result.status }} and arrives {{ result.arrives }}.
          not_found:
            ask: number
            reply: I can't find that order. Could you check the number?
            forget: [number]
            next:
              - to: person
                when: they cannot find the number
                label: Ask a person
                examples: [I lost it]
              - to: look_up
          person:
            handoff: The customer cannot find their order.
    guidelines:
      - slug: opening-hours
        condition: the customer asks about opening hours
        action: Say that the shop is online and takes orders at any hour
        examples: ['When are you open?', 'What are your opening hours?']
        reply: We're online, so you can order at any hour.
    glossary:
      - name: relaxed fit
        description: Cut about one size wider than usual. All our hoodies have it.
        synonyms: [loose fit]
    capabilities:
      - title: Team orders
        description: For more than 20 of an item, ask for a person and we will send you a quote.
        examples: ['Do you take bulk orders?', 'Can you kit out a whole team?']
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
          number:
            description: the order number
            pattern: A\d{4}
          reason:
            description: why they want a refund
            choices:
              damaged: [broken, torn, faulty]
              wrong size: [too small, too big]
              not wanted: [changed my mind]
        states:
          start:
            next:
              - to: ask_number
          ask_number:
            ask: number
            reply: What is the order number? It looks like A0901.
            next:
              - to: look_up
          look_up:
            tool: sample_shop_receipt
            args:
              number: '{{ number }}'
            next:
              - to: not_found
                if: error
              - to: ask_reason
          not_found:
            ask: number
            reply: I can't find a delivered order with that number. Could you check it?
            forget: [number]
            next:
              - to: end
                when: they give up
                label: Never mind
                examples: [never mind]
              - to: look_up
          ask_reason:
            ask: reason
            reply: Is the {{ results.look_up.item }} damaged, the wrong size, or not wanted?
            next:
              - to: confirm
          confirm:
            reply: Shall I refund the {{ results.look_up.item }} from order {{ number }}?
            next:
              - to: refund
                when: they confirm
                label: 'Yes'
                examples: [yes please, go ahead]
              - to: dropped
                when: they decline
                label: 'No'
                examples: [no thanks]
          dropped:
            reply: All right, I have changed nothing.
          refund:
            tool: refund_order
            args:
              number: '{{ number }}'
              reason: '{{ reason }}'
            next:
              - to: person
                if: error
              - to: letter
          person:
            handoff: The refund workflow failed.
          letter:
            tool: draft_refund_letter
            args:
              item: '{{ results.look_up.item }}'
              amount: ${{ results.refund.steps.booking.amount }}
              reason: '{{ reason }}'
            next:
              - to: done
                if: error
              - to: done_with_letter
          done:
            reply: I have refunded ${{ results.refund.steps.booking.amount }}. Your reference is {{ results.refund.steps.booking.reference
              }}.
          done_with_letter:
            reply: |-
              I have refunded ${{ results.refund.steps.booking.amount }}. Your reference is {{ results.refund.steps.booking.reference }}.

              {{ result.text }}
  - slug: weather
    name: Sky
    description: A friendly weather assistant
    greeting:
      en: Hello, I'm Sky. Ask me about the weather. My figures are sample data for eleven cities.
      zh: 你好，我是 Sky，可以查询天气。我的数据是十一个城市的示例数据。
    phrases:
      introduction:
        zh: 我是 Sky，一个天气助手。
    journeys:
      - slug: check-weather
        title: Check the weather
        description: Tells the customer a city's weather
        when: [the customer wants to know the weather]
        examples:
          - What's the weather like in Tokyo?
          - What's the weather like?
          - Will it rain?
          - How warm is it in London today?
          - What is the temperature outside?
          - Give me the forecast
          - 北京天气怎么样？
          - 查一下天气
          - 今天会下雨吗？
          - 上海气温多少度？
        fields:
          location:
            description: the city
            suggestions:
              - Beijing
              - Shanghai
              - Guangzhou
              - Chengdu
              - Shenzhen
              - Hangzhou
              - New York
              - Los Angeles
              - Chicago
              - London
              - Tokyo
              - 北京
              - 上海
              - 广州
              - 成都
              - 深圳
              - 杭州
              - 纽约
              - 洛杉矶
              - 芝加哥
              - 伦敦
              - 东京
        states:
          start:
            next:
              - to: lookup
                if: location
              - to: ask_city
          ask_city:
            ask: location
            say: Ask which city they mean
            reply:
              en: Which city?
              zh: 哪个城市？
            next:
              - to: lookup
          lookup:
            tool: get_weather
            args:
              location: '{{ location }}'
            next:
              - to: show
                if: result.success
              - to: unsupported
          show:
            say: Give the temperature, sky and humidity in one friendly line
            reply:
              en: '{{ result.location }}: {{ result.temperature }}{{ result.unit }}, {{ result.condition }}, humidity
                {{ result.humidity }}%.'
              zh: '{{ result.location }}：{{ result.temperature }}{{ result.unit }}，{{ result.condition }}，湿度 {{
                result.humidity }}%。'
            wait: false
            next:
              - to: ask_continue
          ask_continue:
            reply:
              en: Another city?
              zh: 还要查其他城市吗？
            forget: [location]
            next:
              - to: lookup
                if: location
              - to: ask_city
                when: they want another city
                label:
                  en: 'Yes'
                  zh: 好的
                examples: [yes please, sure, another city, 要, 换个城市]
              - to: end
                when: they are finished
                label:
                  en: 'No'
                  zh: 不用了
                examples: [no thanks, that's all, 没有了, 就这些]
          unsupported:
            ask: location
            reply:
              en: I have nothing for that city. I know {{ result.available_cities }}.
              zh: 我没有这个城市的数据。我可以查：{{ result.available_cities | join('、') }}。
            forget: [location]
            next:
              - to: end
                when: they give up
                label:
                  en: Never mind
                  zh: 算了
                examples: [never mind, no thanks, 不用了]
              - to: lookup
                if: location
worlds:
  - slug: default
    characters:
      - npc_id: npc_he
        name: He
        title: Baker, and Sui's mother
        backstory: He came up the valley the year the river took her mill, with a baby on her back and a jar of
          leaven. She has fed the leaven every day since, and half the village too.
        personality: Warm, practical, and a worrier who hides it by keeping busy.
        goals: [Keep bread in the house, Save enough to build a new mill]
        speech_style: Motherly and brisk. Calls everyone dear and asks whether they have eaten.
        relationships:
          npc_sui: My daughter. She wanders further every day.
          npc_tang: My oldest friend here.
          npc_shan: Gave us a roof when we had none.
        color: '#e07a5f'
        gathers: [food]
        crafts: [bread]
        sayings: ['You look thin, dear.', 'Has anyone seen Sui?', Good bread will not be hurried.]
        look: long_hair
      - npc_id: npc_sui
        name: Sui
        title: He's daughter
        backstory: Sui is nine and is drawing a map of everything. It has the village in the middle and a great
          deal of white round the edges, which bothers her.
        personality: Curious, fearless and easily distracted.
        goals: [Finish her map, Learn the name of every herb]
        speech_style: Quick and excited, with a question in nearly every breath.
        relationships:
          npc_he: Mama. She fusses.
          npc_kuang: My best friend, when he is not showing off.
          npc_lan: Knows what every leaf is for.
        color: '#f2a7c3'
        gathers: [herb, food]
        sayings:
          - What is past the edge of the map?
          - I saw a beetle THIS big!
          - Do not tell Mama I was here.
        look: child
      - npc_id: npc_shan
        name: Shan
        title: Village chief
        backstory: Shan laid the first stone of the square forty years ago and still thinks it is slightly crooked.
          He was made chief while away fishing, and has been looking for a successor ever since.
        personality: Patient, fair and drily funny.
        goals: [See that nobody goes hungry, Find someone fit to be chief]
        speech_style: Slow and grave, fond of short proverbs about stones and rivers.
        relationships:
          npc_mu: Steady hands. He might make a chief.
          npc_shangren: Useful, and worth watching.
          npc_kuang: My grandson, and most of my grey hair.
        color: '#7d6bb0'
        gathers: [stone, food]
        sayings:
          - A wall is only patience, stacked.
          - The river is never late.
          - That stone is still crooked.
        look: elder
      - npc_id: npc_tang
        name: Tang
        title: Rope maker, and everyone's friend
        backstory: Tang twists rope on her doorstep, where she can see who goes where and with whom. She once walked
          three days to return a borrowed spoon, mostly for the news on the way.
        personality: Cheerful, generous and unable to keep a secret.
        goals: [Hear everything first, Hold a lantern feast for the whole village]
        speech_style: Chatty and confiding. Often starts with 'Between you and me'.
        relationships:
          npc_he: My dearest friend. Works too hard.
          npc_shi: I will get ten words out of him one day.
          npc_shangren: Brings the best gossip.
        color: '#f2b134'
        gathers: [wood, food]
        crafts: [rope]
        sayings:
          - Between you and me, Mu has been humming.
          - Any news? Any at all?
          - We ought to have a feast.
        look: long_hair
      - npc_id: npc_kuang
        name: Kuang
        title: The chief's grandson
        backstory: Kuang is eleven and once found a lump of ore the size of his fist. The lump has grown with each
          telling, and he is sure its mother is still in the rocks.
        personality: Boastful, loyal and secretly afraid of thunder.
        goals: [Find the great seam of ore, Be taken hunting by Shi]
        speech_style: Loud and full of bets and dares.
        relationships:
          npc_sui: My friend. Annoyingly brave.
          npc_shan: Grandfather. Talks about stones.
          npc_shi: The greatest man alive.
        color: '#4ea8de'
        gathers: [ore, stone]
        sayings:
          - Bet I can carry more than you!
          - It was as big as my head. Bigger!
          - I am NOT scared of thunder.
        look: child
      - npc_id: npc_mu
        name: Mu
        title: Craftsman
        backstory: Mu built clocks in the city until he noticed that nobody who owned one had any time. Now he makes
          tools, and signs each one where the mark will not be seen.
        personality: Exact, modest and shy.
        goals: [Put a good tool in every hand, Find the courage to talk to Lan]
        speech_style: Careful and precise. Gives measurements and then corrects them.
        relationships:
          npc_lan: I have mended her gate four times. It was broken once.
          npc_shan: Keeps asking my opinion. I wonder why.
          npc_shangren: Sells my tools for too much.
        color: '#a9744f'
        gathers: [wood, stone]
        crafts: [tool, rope]
        sayings:
          - Measure twice. No, three times.
          - That handle is a hair too short.
          - Is Lan's gate holding up?
      - npc_id: npc_lan
        name: Lan
        title: Healer
        backstory: Lan has her teacher's book of remedies, all but the last page, which a goat ate. She has spent
          six years trying to work out what was on it.
        personality: Calm, observant and blunt about bad habits.
        goals: [Keep potions ready for the storms, Rediscover the lost remedy]
        speech_style: Soft and direct, like a doctor. Ends with a piece of health advice.
        relationships:
          npc_sui: A born apprentice.
          npc_mu: Kind man. My gate has never been better.
          npc_shi: Hides his wounds, badly.
        color: '#3fb59b'
        gathers: [herb]
        crafts: [potion]
        sayings:
          - Drink more water.
          - Sleep is the cheapest medicine.
          - It began with moss, I am almost sure.
        look: long_hair
      - npc_id: npc_shi
        name: Shi
        title: Hunter
        backstory: Shi has followed one white stag for seven winters. Twice he had the shot and did not take it,
          and he does not care to discuss why.
        personality: Quiet, watchful and gentler than he looks.
        goals: [Keep the village supplied, See the white stag once more]
        speech_style: Very few words. Never a whole sentence where half will do.
        relationships:
          npc_kuang: Loud. Good heart.
          npc_lan: Owe her a leg.
          npc_tang: Talks. I do not mind.
        color: '#5b7f3b'
        gathers: [food, wood]
        sayings: [Tracks. Fresh., Wind is turning., Hm.]
        look: hood
      - npc_id: npc_shangren
        name: Shangren
        title: Merchant
        backstory: Shangren stopped for one night when his cart lost a wheel. That was five years ago. The wheel
          was mended the next morning, and he still says he is leaving soon.
        personality: Shrewd, charming and more attached to the village than he admits.
        goals: [Buy low and sell high, 'Leave next spring, certainly']
        speech_style: Flowery sales patter. Calls everyone 'my friend' and mentions prices.
        relationships:
          npc_mu: Makes marvels and undercharges for them.
          npc_shan: Counts my change twice.
          npc_tang: Pays in news.
        color: '#c8434f'
        gathers: [ore, herb]
        crafts: [potion, tool]
        sayings:
          - For you, my friend, a special price.
          - I leave in spring. Probably.
          - Everything is cheap to someone.
        look: hat
    name: Crooked Stone
    settings:
      player_name: Player
rehearsals:
  - slug: library-renew-two
    name: Two books are renewed together, and not again
    agent: library
    model: false
    turns:
      - say: I'd like to renew my books
      - say: '1001'
        path: [sign_in, pick]
        choices: [Moby-Dick, Middlemarch, Dracula]
      - press: [Moby-Dick, Middlemarch]
        lookups:
          - name: library_loan
            args:
              loan: L1
            result:
              card: '1001'
              title: Moby-Dick
              reserved: false
              renewals: 0
              days_left: 2
        fields:
          books: [L1, L2]
        changes: []
        contains: ['Renew Moby-Dick, so that it is due in 16 days?', Renew Middlemarch]
      - press: 'Yes'
        changes:
          - name: library_renew
            args:
              loan: L1
            result:
              title: Moby-Dick
          - name: library_renew
            args:
              loan: L2
            result:
              title: Middlemarch
        contains: [I have renewed Moby-Dick and Middlemarch.]
      - say: Extend my loans
        path: [start, ask_card, sign_in, pick]
      - say: the first one
        lookups:
          - name: library_loan
            args:
              loan: L1
            result:
              card: '1001'
              title: Moby-Dick
              reserved: false
              renewals: 1
        changes:
          - name: library_renew
            refused: true
        contains: [renewed once already]
  - slug: library-reserve
    name: A book is chosen and reserved
    agent: library
    model: false
    turns:
      - say: What should I read next?
        path: [start, advise]
      - say: Frankenstein
        fields:
          book: Frankenstein
      - say: '1001'
        contains: ['Reserve Frankenstein on card 1001?']
      - press: 'Yes'
        changes:
          - name: library_reserve
            args:
              card: '1001'
              title: Frankenstein
            result:
              collect_within_days: 7
        contains: [within 7 days]
  - slug: library-reserved-book
    name: A rule refuses a reserved book
    agent: library
    model: false
    turns:
      - say: I'd like to renew my books
      - say: '1001'
      - say: Dracula
        path: [renew, refused]
        tools:
          - name: library_renew
            args:
              loan: L3
            refused: true
        contains: [reserved by another member]
  - slug: library-unknown-card
    name: An unknown card gets nothing
    agent: library
    model: false
    turns:
      - say: Extend my loans
      - say: '9999'
        path: [sign_in, wrong_card]
      - say: What should I read next?
      - say: Persuasion
      - say: '9999'
        path: [sign_in, wrong_card]
        changes: []
  - slug: shop-corrected-order
    name: An order, corrected before it is confirmed
    agent: shop
    model: false
    turns:
      - say: I'd like two large hoodies
        journey: order
        fields:
          product: hoodie
          size: large
          quantity: 2
        contains: [email address]
      - say: ada@example.com
        path: [quote, confirm]
        contains: [$84]
      - say: Actually, make that four
        fields:
          quantity: 4
        tools:
          - name: sample_shop_quote
        contains: [$168, 'Shall I place the order?']
      - press: 'Yes'
        path: [place, placed]
        tools:
          - name: sample_shop_order
            args:
              product: hoodie
              size: large
              quantity: 4
              email: ada@example.com
            result:
              number: A2001
        contains: [A2001]
  - slug: shop-declined-order
    name: An order that is declined
    agent: shop
    model: false
    turns:
      - say: I want to place an order
        path: [start, ask_product]
      - say: a hat
        contains: ['Which size of cap?']
      - press: small
      - say: one
      - say: ada@example.com
        contains: [$15]
      - say: no thanks
        path: [dropped]
        tools: []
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
        contains: [any hour, 'What is the order number?']
      - say: A1001
        path: [look_up, found]
        contains: [on its way]
  - slug: support-refund
    name: A refund, with its letter
    agent: support
    model: false
    turns:
      - say: I'd like a refund of order A0901
        path: [start, ask_number, look_up, ask_reason]
      - say: It arrived torn
        fields:
          reason: damaged
      - press: 'Yes'
        path: [refund, letter, done_with_letter]
        tools:
          - name: refund_order
            args:
              number: A0901
              reason: damaged
            result:
              steps:
                booking:
                  amount: 47
                  reference: R-1
          - name: draft_refund_letter
            args:
              amount: $47
            result:
              text: Dear customer, your refund is made.
        contains: [$47, R-1, Dear customer]
  - slug: support-refund-fails
    name: A refund that fails goes to a person
    agent: support
    model: false
    turns:
      - say: I'd like a refund of order A0901
      - press: damaged
      - press: 'Yes'
        path: [refund, person]
        tools:
          - name: refund_order
            error: The bank is down.
        handoff: true
  - slug: support-refund-without-letter
    name: The letter cannot be written
    agent: support
    model: false
    turns:
      - say: I'd like a refund of order A0901
      - press: wrong size
      - press: 'Yes'
        path: [refund, letter, done]
        tools:
          - name: refund_order
            result:
              steps:
                booking:
                  amount: 42
                  reference: R-2
          - name: draft_refund_letter
            error: No model is set up.
        contains: [$42, R-2]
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
      - press: 'No'
        path: [dropped]
        tools: []
  - slug: weather-asks-for-the-city
    name: No city is named
    agent: weather
    model: false
    turns:
      - say: I want to check the weather
        path: [start, ask_city]
        tools: []
        contains: ['Which city?']
      - say: Shanghai
        path: [lookup, show, ask_continue]
        choices: ['Yes', 'No']
      - press: 'Yes'
        path: [ask_city]
  - slug: weather-in-chinese
    name: In Chinese
    agent: weather
    model: false
    turns:
      - say: 北京天气怎么样？
        path: [start, lookup, show, ask_continue]
        contains: [15°C, 晴, 还要查其他城市吗？]
      - say: 不用了
        path: [end]
  - slug: weather-two-cities
    name: Beijing, then Shanghai
    agent: weather
    model: false
    turns:
      - say: What's the weather in Beijing?
        path: [start, lookup, show, ask_continue]
        tools:
          - name: get_weather
            args:
              location: Beijing
        contains: [15°C, sunny, 'Another city?']
      - say: And Shanghai?
        path: [lookup, show, ask_continue]
        tools:
          - name: get_weather
            args:
              location: Shanghai
        contains: [20°C, cloudy]
      - say: no thanks
        path: [end]
        tools: []
  - slug: weather-unknown-city
    name: A city with no data
    agent: weather
    model: false
    turns:
      - say: What's the weather like?
        path: [start, ask_city]
      - say: Paris
        path: [lookup, unsupported]
        contains: [nothing for that city, London]
      - say: Lyon
        path: [lookup, unsupported]
      - press: Never mind
        path: [end]
