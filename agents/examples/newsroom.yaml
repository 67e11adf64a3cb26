format: 1
roles:
  - slug: advocate
    name: Dana
    profile: Researcher
    goal: Find the strongest points in favour
    watch: [UserRequirement]
    actions:
      - name: ArgueFor
        max_tokens: 400
        prompt: |
          The topic: {{ idea }}
          {% if context != idea %}Also take this into account: {{ context }}
          {% endif %}
          List the three strongest points in favour, in one sentence each.

  - slug: sceptic
    name: Emil
    profile: Sceptic
    goal: Find the strongest objections
    watch: [UserRequirement]
    actions:
      - name: ArgueAgainst
        max_tokens: 400
        prompt: |
          The topic: {{ idea }}
          {% if context != idea %}Also take this into account: {{ context }}
          {% endif %}
          List the three strongest objections, in one sentence each.

  - slug: columnist
    name: Farah
    profile: Writer
    goal: Write a short, balanced article
    constraints: Invent no figures and no quotations
    watch: [ArgueFor, ArgueAgainst]
    wait_for: all
    actions:
      - name: WriteArticle
        file: article.md
        max_tokens: 700
        prompt: |
          In favour:
          {{ latest.ArgueFor }}

          Against:
          {{ latest.ArgueAgainst }}
          {% for message in news if message.cause_by not in ["ArgueFor", "ArgueAgainst"] %}
          {{ message.name }} asks for these changes: {{ message }}
          {% endfor %}
          Write an article of about 150 words on "{{ idea }}", with a title, that weighs both sides.

  - slug: reviewer
    name: Gus
    profile: Reviewer
    goal: Let through only clear, balanced articles
    watch: [WriteArticle]
    actions:
      - name: Review
        max_tokens: 500
        prompt: |
          The article:
          {{ context }}

          Review it in at most three sentences.
        routes:
          - {cause_by: Accepted, when: it is clear and gives both sides}
          - {cause_by: Revise, when: it is unclear or one-sided, send_to: [columnist], limit: 2}

  - slug: editor
    name: Editor
    profile: Editor in chief
    human: true
    watch: [Accepted]
    actions:
      - name: SignOff
        prompt: |
          Publish this article? To send it back, say what should change and reject it.

          {{ latest.WriteArticle }}
        routes:
          - {cause_by: Published}
          - {cause_by: SentBack, send_to: [columnist]}

teams:
  - slug: newsroom
    name: Newsroom
    description: Argues both sides of a topic at once, drafts and reviews an article, and asks you to sign it off.
    roles: [advocate, sceptic, columnist, reviewer, editor]
    rounds: 14
    result: WriteArticle
