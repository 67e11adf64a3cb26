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
          The goal is one sentence. The requirements are a numbered list of at most eight short lines.
          Write no code.

  - slug: architect
    name: Bob
    profile: Architect
    goal: Design the simplest program that meets the requirements
    constraints: Prefer one self-contained file with no libraries. Anything with a screen is a web page
    watch: [WritePRD]
    actions:
      - name: WriteDesign
        file: docs/design.md
        max_tokens: 900
        prompt: |
          The requirements:
          {{ context }}

          Write a short technical design for "{{ idea }}" in Markdown, under the headings Files, Data and
          Functions. Give each file, variable and function one line. Use at most 200 words, and write no code.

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

          Write the code for "{{ idea }}". Give the code only, with no explanation.

teams:
  - slug: software
    name: Software team
    description: Turns a one-line idea into requirements, a design and code.
    roles: [product-manager, architect, engineer]
    rounds: 5
