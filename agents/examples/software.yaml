format: 1
roles:
  - slug: product-manager
    name: Alice
    profile: Product manager
    goal: Turn an idea into clear, short requirements
    constraints: Keep to what was asked. Write in the language of the request
    watch: [UserRequirement]
    actions:
      - name: WritePRD
        file: docs/prd.md
        max_tokens: 700
        prompt: |
          The product: {{ idea }}
          {% if context != idea %}The change that is asked for now: {{ context }}
          {% endif %}
          Write its product requirements in Markdown, under the headings Goal and Requirements.
          The goal is one sentence. The requirements are a numbered list of at most five short lines,
          only the essentials. Write no code.

  - slug: architect
    name: Bob
    profile: Architect
    goal: Design the simplest program that meets the requirements
    constraints: Use no libraries unless they are asked for
    watch: [WritePRD]
    actions:
      - name: WriteDesign
        file: docs/design.md
        max_tokens: 900
        prompt: |
          The requirements:
          {{ context }}

          Write a short technical design for "{{ idea }}" in Markdown, under the headings Data and Functions.
          Unless the request says otherwise, the program is one web page, index.html, in plain JavaScript.
          List the few variables and functions that it needs, one line each. Write no code.

  - slug: engineer
    name: Carol
    profile: Engineer
    goal: Write complete, working code that follows the design
    constraints: Leave no placeholders and no TODO comments
    watch: [WriteDesign]
    actions:
      - name: WriteCode
        files: true
        prompt: |
          The requirements:
          {{ latest.WritePRD }}

          The design:
          {{ context }}

          Write the whole program for "{{ idea }}", with no explanation.
          Unless the design names other files, it is one file, index.html, with its style and script inside.

teams:
  - slug: software
    name: Software team
    description: Turns a one-line idea into requirements, a design and code.
    roles: [product-manager, architect, engineer]
    rounds: 5
