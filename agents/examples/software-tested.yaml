format: 1
roles:
  - slug: software-analyst
    name: Hana
    profile: Analyst
    goal: Turn an idea into requirements that can be tested
    constraints: Keep to what was asked. Write in the language of the request
    watch: [UserRequirement]
    actions:
      - name: WriteRequirements
        file: docs/requirements.md
        max_tokens: 900
        prompt: |
          The product: {{ idea }}
          {% if context != idea %}The change that is asked for now: {{ context }}
          {% endif %}
          Write its requirements in Markdown, under the headings Goal and Requirements.
          The goal is one sentence. The requirements are a numbered list of at most eight short lines,
          each something that a user can see to be true. Write no code.

  - slug: software-designer
    name: Ivo
    profile: Software designer
    goal: Design the simplest program that meets the requirements and can be tested
    constraints: Use only the standard library, since nothing can be installed and there is no network
    watch: [WriteRequirements]
    mode: by_order
    actions:
      - name: WriteInterfaces
        file: docs/design.md
        max_tokens: 1500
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
      - name: PlanTasks
        max_tokens: 600
        prompt: |
          The design:
          {{ latest.WriteInterfaces }}

          List the files to write, each after those that it needs, with one sentence on its task.
          Leave out tests and documents.
        output:
          type: object
          properties:
            language: {type: string, enum: [python, javascript]}
            tasks:
              type: array
              minItems: 1
              maxItems: 8
              items:
                type: object
                properties: {file: {type: string}, task: {type: string}}
                required: [file, task]
                additionalProperties: false
          required: [language, tasks]
          additionalProperties: false

  - slug: software-programmer
    name: Jun
    profile: Programmer
    goal: Write complete, working code that follows the design
    constraints: Leave no placeholders and no TODO comments
    watch: [PlanTasks]
    actions:
      - name: WriteFile
        for_each: latest.PlanTasks.tasks
        file: "{{ item.file }}"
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

  - slug: software-test-writer
    name: Kai
    profile: Test engineer
    goal: Write tests that fail when a requirement is not met
    constraints: Test only what the requirements and the design promise
    watch: [PlanTasks]
    actions:
      - name: WriteTests
        file: "{{ 'test_program.py' if latest.PlanTasks.language == 'python' else 'program.test.js' }}"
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

  - slug: software-test-runner
    name: CI
    profile: Runs the tests
    watch: [WriteFile, WriteTests, Repair]
    actions:
      - name: RunTests
        run:
          - sh
          - -c
          - if [ "$0" = python ]; then python3 -m unittest test_program;
            else node --test --test-reporter=spec program.test.js; fi
          - "{{ latest.PlanTasks.language }}"
        routes:
          - {cause_by: Passed, if: output.exit_code == 0 and "Ran 0 tests" not in output.stderr}
          - {cause_by: Failed, if: output.exit_code != 127, limit: 3}  # 127: the interpreter is missing

  - slug: software-debugger
    name: Lea
    profile: Debugger
    goal: Make the tests pass by mending what is wrong
    constraints: Never remove or weaken a test that agrees with the requirements
    watch: [Failed]
    actions:
      - name: Repair
        files: true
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

teams:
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
