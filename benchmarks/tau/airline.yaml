# The airline domain of τ-bench. The benchmark adds the policy as `instructions`, and each tool's
# `description` and `parameters`, from the data file. A session starts with the variable `user_id`.
# The policy's clock stands at 2024-05-15 15:00.
format: 1
agents:
  - slug: airline
    name: the airline's assistant
    handoff: false  # the domain has a tool of its own for that
    max_steps: 20
    variables:
      - {name: user_id, once: true}
    tools:
      - get_user_details
      - get_reservation_details
      - list_all_airports
      - search_direct_flight
      - search_onestop_flight
      - calculate
      - think
      - book_reservation
      - cancel_reservation
      - update_reservation_flights
      - update_reservation_baggages
      - update_reservation_passengers
      - send_certificate
      - transfer_to_human_agents

tools:
  # Reading
  - name: get_user_details
    http: {method: POST, url: "http://tau.example/get_user_details"}
    idempotent: true
    bind: &customer {user_id: "{{ variables.user_id }}"}

  - name: get_reservation_details
    http: {method: POST, url: "http://tau.example/get_reservation_details"}
    idempotent: true
    requires:
      - {if: "result.user_id == variables.user_id", otherwise: This customer has no such reservation.}

  - name: get_flight
    description: A flight's route, and its status on each date
    parameters: {type: object, properties: {flight_number: {type: string}}, required: [flight_number]}
    http: {method: POST, url: "http://tau.example/get_flight"}
    idempotent: true

  - {name: list_all_airports, idempotent: true, http: {method: POST, url: "http://tau.example/list_all_airports"}}
  - {name: search_direct_flight, idempotent: true, http: {method: POST, url: "http://tau.example/search_direct_flight"}}
  - {name: search_onestop_flight, idempotent: true, http: {method: POST, url: "http://tau.example/search_onestop_flight"}}
  - {name: calculate, idempotent: true, http: {method: POST, url: "http://tau.example/calculate"}}
  - {name: think, idempotent: true, http: {method: POST, url: "http://tau.example/think"}}

  # Booking
  - name: book_reservation
    http: {method: POST, url: "http://tau.example/book_reservation"}
    bind: *customer
    lookups:
      user: &user {tool: get_user_details}
    requires:
      - {if: "1 <= len(args.passengers) <= 5", otherwise: A reservation has at most five passengers.}
      - if: all(each.payment_id in user.payment_methods for each in args.payment_methods)
        otherwise: Every payment method must be in the customer's profile.
      - if: >-
          len([each for each in args.payment_methods if 'certificate' in each.payment_id]) <= 1
          and len([each for each in args.payment_methods if 'credit_card' in each.payment_id]) <= 1
          and len([each for each in args.payment_methods if 'gift_card' in each.payment_id]) <= 3
        otherwise: A reservation takes at most one certificate, one credit card and three gift cards.
      # Each passenger's free bags: one for each step up from basic economy, and one more for each
      # step up in membership, but never more than three.
      - if: >-
          args.nonfree_baggages == max(0, args.total_baggages - len(args.passengers) * min(3,
          (args.cabin != 'basic_economy') + (args.cabin == 'business')
          + (user.membership != 'regular') + (user.membership == 'gold')))
        otherwise: &bags The paid bags must be exactly those beyond the free allowance.

  # Changing. Looking a reservation up passes its own gate, so it must be the customer's.
  - name: update_reservation_flights
    http: {method: POST, url: "http://tau.example/update_reservation_flights"}
    lookups:
      trip: &trip {tool: get_reservation_details, args: {reservation_id: "{{ args.reservation_id }}"}}
      user: *user
      legs: {for_each: args.flights, tool: get_flight, args: &flight {flight_number: "{{ item.flight_number }}"}}
    requires:
      - if: >-
          trip.cabin != 'basic_economy'
          or [[leg.flight_number, leg.date] for leg in args.flights]
          == [[leg.flight_number, leg.date] for leg in trip.flights]
        otherwise: The flights of a basic economy reservation cannot be changed.
      - if: >-
          legs[0].origin == trip.origin
          and trip.destination in [leg.destination for leg in legs]
          and legs[-1].destination == (trip.origin if trip.flight_type == 'round_trip' else trip.destination)
        otherwise: The origin, the destination and the type of trip must stay as they are.
      - if: args.payment_id in user.payment_methods and 'certificate' not in args.payment_id
        otherwise: A change is paid with a gift card or a credit card from the customer's profile.

  - name: update_reservation_baggages
    http: {method: POST, url: "http://tau.example/update_reservation_baggages"}
    lookups:
      trip: *trip
      user: *user
    requires:
      - {if: args.total_baggages >= trip.total_baggages, otherwise: "Bags can be added, but not removed."}
      - if: >-
          args.nonfree_baggages == max(0, args.total_baggages - len(trip.passengers) * min(3,
          (trip.cabin != 'basic_economy') + (trip.cabin == 'business')
          + (user.membership != 'regular') + (user.membership == 'gold')))
        otherwise: *bags

  - name: update_reservation_passengers
    http: {method: POST, url: "http://tau.example/update_reservation_passengers"}
    lookups:
      trip: *trip
    requires:
      - {if: len(args.passengers) == len(trip.passengers), otherwise: The number of passengers cannot change.}

  # Cancelling
  - name: cancel_reservation
    http: {method: POST, url: "http://tau.example/cancel_reservation"}
    lookups:
      trip: *trip
      flights: {for_each: trip.flights, tool: get_flight, args: *flight}
    requires:
      - if: >-
          not any(flight.dates[leg.date].status in ['flying', 'landed']
          for leg in trip.flights for flight in flights if flight.flight_number == leg.flight_number)
        otherwise: Part of the trip has been flown, so the customer must be transferred.
      - if: >-
          hours_between(trip.created_at, '2024-05-15T15:00:00') <= 24
          or trip.cabin == 'business'
          or trip.insurance == 'yes'
          or any(flight.dates[leg.date].status == 'cancelled'
          for leg in trip.flights for flight in flights if flight.flight_number == leg.flight_number)
        otherwise: >-
          It can be cancelled only within 24 hours of booking, in business class, with insurance,
          or if the airline cancelled a flight.

  # Compensation
  - name: send_certificate
    http: {method: POST, url: "http://tau.example/send_certificate"}
    bind: *customer
    lookups:
      user: *user
      trips: {for_each: user.reservations, tool: get_reservation_details, args: {reservation_id: "{{ item }}"}}
      flights: {for_each: "[leg for trip in trips for leg in trip.flights]", tool: get_flight, args: *flight}
    requires:
      # Once a flight has left, its record no longer says whether it was delayed.
      - if: >-
          any((flight.dates[leg.date].status == 'cancelled' and args.amount == 100 * len(trip.passengers))
          or (flight.dates[leg.date].status in ['delayed', 'flying', 'landed']
          and args.amount == 50 * len(trip.passengers))
          for trip in trips if user.membership != 'regular' or trip.insurance == 'yes' or trip.cabin == 'business'
          for leg in trip.flights for flight in flights if flight.flight_number == leg.flight_number)
        otherwise: >-
          A certificate is $100 a passenger for a cancelled flight and $50 for a delayed one, and only
          for members, business class or insured trips.

  - name: transfer_to_human_agents
    http: {method: POST, url: "http://tau.example/transfer_to_human_agents"}
    confirm: false
