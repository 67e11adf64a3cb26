format: 1
rehearsals:
  - slug: weather-two-cities
    name: Beijing, then Shanghai
    agent: weather
    model: false
    turns:
      - say: What's the weather in Beijing?
        path: [start, lookup, show, ask_continue]
        tools: [{name: get_weather, args: {location: Beijing}}]
        contains: [15°C, sunny, "Another city?"]
      - say: And Shanghai?
        path: [lookup, show, ask_continue]
        tools: [{name: get_weather, args: {location: Shanghai}}]
        contains: [20°C, cloudy]
      - say: no thanks
        path: [end]
        tools: []

  - slug: weather-asks-for-the-city
    name: No city is named
    agent: weather
    model: false
    turns:
      - say: I want to check the weather
        path: [start, ask_city]
        tools: []
        contains: ["Which city?"]
      - say: Shanghai
        path: [lookup, show, ask_continue]
        choices: ["Yes", "No"]
      - press: "Yes"
        path: [ask_city]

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
