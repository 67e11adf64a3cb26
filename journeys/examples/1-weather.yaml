format: 1
agents:
  - slug: weather
    name: Sky
    description: A friendly weather assistant
    greeting:
      en: Hello, I'm Sky. Ask me about the weather. My figures are sample data for eleven cities.
      zh: 你好，我是 Sky，可以查询天气。我的数据是十一个城市的示例数据。
    phrases:
      introduction: {zh: 我是 Sky，一个天气助手。}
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
            type: string
            description: the city
            suggestions:
              [Beijing, Shanghai, Guangzhou, Chengdu, Shenzhen, Hangzhou, New York, Los Angeles, Chicago, London,
               Tokyo, 北京, 上海, 广州, 成都, 深圳, 杭州, 纽约, 洛杉矶, 芝加哥, 伦敦, 东京]
        states:
          start:
            next: [{to: lookup, if: location}, {to: ask_city}]
          ask_city:
            ask: location
            say: Ask which city they mean
            reply: {en: "Which city?", zh: 哪个城市？}
            next: [{to: lookup}]
          lookup:
            tool: get_weather
            args: {location: "{{ location }}"}
            next: [{to: show, if: result.success}, {to: unsupported}]
          show:
            say: Give the temperature, sky and humidity in one friendly line
            reply:
              en: "{{ result.location }}: {{ result.temperature }}{{ result.unit }}, {{ result.condition }}, humidity {{ result.humidity }}%."
              zh: "{{ result.location }}：{{ result.temperature }}{{ result.unit }}，{{ result.condition }}，湿度 {{ result.humidity }}%。"
            wait: false
            next: [{to: ask_continue}]
          ask_continue:
            reply: {en: "Another city?", zh: 还要查其他城市吗？}
            forget: [location]
            next:
              - {to: lookup, if: location}
              - to: ask_city
                when: they want another city
                label: {en: "Yes", zh: 好的}
                examples: [yes please, sure, another city, 要, 换个城市]
              - to: end
                when: they are finished
                label: {en: "No", zh: 不用了}
                examples: [no thanks, "that's all", 没有了, 就这些]
          unsupported:
            ask: location
            reply:
              en: "I have nothing for that city. I know {{ result.available_cities }}."
              zh: "我没有这个城市的数据。我可以查：{{ result.available_cities | join('、') }}。"
            forget: [location]
            next:
              - to: end
                when: they give up
                label: {en: Never mind, zh: 算了}
                examples: [never mind, no thanks, 不用了]
              - {to: lookup, if: location}
