format: 1
scenes:
  - slug: general
    name: General
    planning: Look things up before changing them.
    reflection: An error often says what the tool expects.
  - slug: natural-language-modelling
    name: Natural-language modelling
    keywords: [modelling, modeling, data model, entity, ontology, 自然语言建模, 建模]
    planning: >-
      Find the entities, attributes and relations in the description first. Create each entity before
      the relations that name it, keep the user's own terms, and validate the model last.
    reflection: >-
      Look for an entity that was named but never created, a duplicate name, or an attribute of the wrong
      type. If the description is ambiguous, stop and say what is missing.
  - slug: tool-management
    name: Tool management
    keywords: [tool registry, register tool, register a tool, unregister, 工具管理, 工具注册, 注册工具]
    planning: >-
      List or look up a tool before registering, changing or removing it. Use the id that the look-up
      returns, and confirm the change afterwards.
    reflection: >-
      "Already exists" calls for an update, and "not found" for a look-up first. A refused permission
      cannot be mended by trying again.
  - slug: client-management
    name: Client management
    keywords: [client, 客户端管理, 客户端, 客户管理]
    planning: >-
      Find the client and check its state before acting on it. Use its id, not its name, and touch only
      the clients that the task names.
    reflection: >-
      Tell a wrong id (a parameter error) from a client that is offline (an external error). Do not create
      a second client because a look-up failed.
  - slug: plc-control
    name: PLC control
    keywords: [plc, modbus, opc ua, setpoint, PLC控制, 控制器, 设备控制]
    planning: >-
      Connect, read the current value, write, then read it back, strictly in that order. Never write to one
      device in parallel, and never guess an address, a unit or a setpoint.
    reflection: >-
      Check the address, data type and permitted range. Stop on an interlock, an alarm or a lost connection,
      and never try another value or address just to get a write accepted.
  - slug: load-forecasting
    name: Load forecasting
    keywords: [load forecast, demand forecast, power load, 负荷预测, 负荷, 用电预测]
    planning: >-
      Get the load history and any weather or calendar data in parallel, clean them, then train or choose
      a model, forecast, and report its error. Keep units, time zone and interval the same throughout.
    reflection: >-
      Look for too short a history, gaps, a mismatched interval, or a model or data id that was not taken
      from the step that made it.
