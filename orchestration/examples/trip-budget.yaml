format: 1
workflows:
  - slug: trip-budget
    description: What a road trip costs for each traveller, and the day it ends
    inputs:
      miles: {type: number, default: 420, description: The distance there and back}
      start: {type: string, default: "2027-06-04", description: "The first day, as YYYY-MM-DD"}
      nights: {type: integer, minimum: 1, default: 3}
      travellers: {type: integer, default: 4}
    steps:
      - id: distance
        description: The distance in kilometres
        tool: convert_units
        args: {value: "{{ inputs.miles }}", from_unit: mile, to_unit: km}
      - id: last_day
        description: The day the trip ends
        tool: add_to_date
        args: {date: "{{ inputs.start }}", days: "{{ inputs.nights }}"}
      - id: room_rate
        description: The cheapest room that sleeps everyone
        tool: query_csv
        args:
          text: |
            hotel,sleeps,rate
            Harbour Inn,2,85
            Pine Lodge,4,140
            Old Mill,8,210
          query: "min([?sleeps >= `{{ inputs.travellers }}`].rate)"
      - id: fuel
        description: Fuel, at 6.5 litres for 100 km and 1.80 a litre
        tool: calculate
        args: {expression: "round({{ steps.distance }} / 100 * 6.5 * 1.80, 2)"}
      - id: lodging
        description: The room, for every night
        tool: calculate
        args: {expression: "{{ steps.room_rate }} * {{ inputs.nights }}"}
      - id: each
        description: The cost for each traveller
        tool: calculate
        args: {expression: "round(({{ steps.fuel }} + {{ steps.lodging }}) / {{ inputs.travellers }}, 2)"}
