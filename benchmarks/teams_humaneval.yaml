format: 1
roles:
  - slug: solver
    profile: Python programmer
    watch: [UserRequirement]
    actions:
      - name: Solve
        file: solution.py
        temperature: 0
        max_tokens: 500
        prompt: |
          ```python
          {{ idea | trim }}
          ```
          Write this function in full, in one code block, without its docstring and with no explanation.

  - slug: example-runner
    watch: [Solve, Mend]
    actions:
      - name: RunExamples
        seconds: 10
        run:
          - python3
          - -c
          - |
            import ast, doctest, sys
            problem, names, failed = sys.argv[1], {}, False
            exec(problem + "\n" + open("solution.py").read(), names)
            function = ast.parse(problem).body[-1]
            docstring = next(node.value.value for node in function.body if isinstance(node, ast.Expr))
            for example in doctest.DocTestParser().get_examples(docstring):
                call, wanted = ast.parse(example.source.strip(), mode="eval").body, example.want
                if isinstance(call, ast.Compare):  # written as f(x) == y
                    call, wanted = call.left, ast.unparse(call.comparators[0])
                try:
                    wanted = ast.literal_eval(wanted.strip() or "None")
                except (ValueError, SyntaxError):
                    continue
                got = eval(ast.unparse(call), names)
                if got != wanted:
                    failed = True
                    print(f"{ast.unparse(call)} should return {wanted!r}, but returns {got!r}")
            sys.exit(failed)
          - "{{ idea }}"
        routes:
          - {cause_by: Passed, if: output.exit_code == 0}
          - {cause_by: Failed, limit: 2}

  - slug: mender
    profile: Python programmer
    watch: [Failed]
    actions:
      - name: Mend
        file: solution.py
        max_tokens: 600
        prompt: |
          The specification:
          ```python
          {{ idea | trim }}
          ```
          The current version fails its examples. {{ context }}

          Say in one sentence what is wrong. Then give the function in one code block, without its docstring.

teams:
  - {slug: humaneval, roles: [solver, example-runner, mender], rounds: 6}
