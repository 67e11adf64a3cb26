format: 1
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
  - slug: shop
    name: Shop assistant
    description: I take and track orders for a sample shop that sells T-shirts, hoodies and caps
    greeting: Welcome to the sample shop. I can take an order or track one; nothing here is real.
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
      - title: Returns
        description: You can return anything unworn within 30 days, free of charge.
        examples: ['Can I return it?', 'What is your return policy?']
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
