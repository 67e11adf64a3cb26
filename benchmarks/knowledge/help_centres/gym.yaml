part: held out
documents:
  - title: Membership
    text: |
      ## Prices
      Monthly membership is £39, and a day pass is £9. Students and people over 65 pay £29 a month.
      ## Freezing your membership
      You may pause for up to three months a year, for £5 a month. Ask at reception a week ahead.
      ## Leaving
      Give 30 days' notice by email to end your membership. There is no fee for leaving.
      ## Guests
      Members may bring one friend free each weekend. Guests sign in at reception with photo ID.
  - title: Visiting
    text: |
      ## Opening hours
      We open from 6 am to 10 pm on weekdays, and 8 am to 6 pm at weekends. We close on Christmas Day.
      ## Parking
      The car park behind the building is free for two hours. There are bicycle racks by the door.
      ## Lockers and towels
      Bring your own padlock. Lockers are emptied each night. A towel costs £1 to hire.
      ## Children
      Under-16s may not use the gym floor. The crèche looks after children from one to five on weekday mornings.
  - title: Activities
    text: |
      ## Booking classes
      Book yoga, spinning and boxing in the app, up to seven days ahead. Cancel two hours before, or pay £3.
      ## Swimming pool
      The 25-metre pool is heated to 28 degrees. Swimming caps are required.
      ## Personal training
      An hour with a trainer costs £45. Your first session is free.
questions:
  Prices: ["How much is it to join?", "Is there a student rate?", "Where can I park? / Can I pay for just one day?"]
  Freezing your membership: ["Can I put my membership on hold?", "Can I freeze my membership? / What does that cost?"]
  Leaving: ["How do I cancel my membership?", "What's the notice period?", "I want to end my membership / Is there a fee?"]
  Guests: ["Can I bring a friend?", "Can I bring a guest? / Do they need ID?"]
  Opening hours: ["What time do you close?", "are you open on sunday", "How much is a day pass? / When do you open?", "What are your opening hours? / And at Christmas?"]
  Parking: ["Is there somewhere to leave my car?", "Do you have parking? / Is it free?", "Can I bring a friend? / Where do I put my bike?"]
  Lockers and towels: ["Do I need a lock?", "Do you provide towels?"]
  Children: ["Do you have childcare?", "Can my 14 year old use the gym?"]
  Booking classes: ["How do I book a yoga class?", "How do I book spinning? / What if I can't make it?"]
  Swimming pool: ["Do you have a pool?", "Is there a pool? / How warm is it?", "How do I cancel my membership? / Do I need a swim cap?"]
  Personal training: ["How much is a personal trainer?", "Do you have personal trainers? / How much?"]
unanswerable:
  - Is there a sauna?
  - Do you sell protein shakes?
  - What's the wifi password?
  - Can I bring my dog?
  - I lost my wallet there yesterday
  - Do you have other branches?
  - Is the building wheelchair accessible?
  - How do I update my bank details?
  - Do you have a pool? / Are there tennis courts?
  - What time do you close? / Who won the match last night?
  - How many calories does running burn?
  - Do you offer physiotherapy?
