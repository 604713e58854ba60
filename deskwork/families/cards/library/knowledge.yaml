# The built-in knowledge base. docs/own-cards.md describes its keys.
about: >-
  Every issuer, card, program and partner here is fictional, and none of this is financial advice.

categories:
  groceries: {covers: supermarkets and food shops, typical_monthly: 500}
  dining: {covers: "restaurants, cafes and bars", typical_monthly: 300}
  fuel: {covers: filling stations and charging points, typical_monthly: 160}
  transit: {covers: "trains, buses, tolls and parking", typical_monthly: 80}
  flights: {covers: plane tickets, typical_monthly: 130}
  hotels: {covers: rooms and holiday lets, typical_monthly: 110}
  online shopping: {covers: goods from web shops, typical_monthly: 250}
  entertainment: {covers: "cinemas, concerts, sport and games", typical_monthly: 110}
  utilities: {covers: "power, water, phone and internet", typical_monthly: 220}
  pharmacy: {covers: prescriptions and toiletries, typical_monthly: 70}
  home improvement: {covers: "hardware, furniture and garden shops", typical_monthly: 110}
  purchases abroad: {covers: anything in a foreign currency, typical_monthly: 50, foreign: true}
  other purchases: {covers: everything else, typical_monthly: 500}

programs:
  Alder Points:
    cents: 1
    partners: {Zephyrine Air: 1.5, Tidewick Hotels: 1.7, Ironleaf Rail: 1.3}
  Corvane Points:
    cents: 0.8
    partners: {Norlight Airways: 1.5, Solmere Air: 1.3, Marrowgate Inns: 1.1}
  Esker Points:
    cents: 1
    partners: {Solmere Air: 1.7, Zephyrine Air: 1.3, Marrowgate Inns: 1.4}
  Galdmere Points:
    cents: 0.5
    partners: {Marrowgate Inns: 0.8, Tidewick Hotels: 0.7, Norlight Airways: 0.4}
  Hearth Points:
    cents: 1
    partners: {Ironleaf Rail: 1.6, Norlight Airways: 1.4, Tidewick Hotels: 1.2}
  Quill Points:
    cents: 1
    partners: {Zephyrine Air: 1.6, Ironleaf Rail: 1.4, Solmere Air: 1.2}

issuers:
  Alderwick Bank:
    about: A large bank that is wary of people who open many cards.
    max_recent_cards: 4
  Brindlemoor:
    about: A cash-back specialist with a long memory for past customers.
    bonus_once: true
    max_cards: 2
  Corvane:
    about: A travel issuer that takes applications slowly.
    max_new_cards: 1
  Dunmarrow Credit Union:
    about: A cautious lender that anyone may join.
    max_recent_cards: 3
    max_cards: 2
  Eskerly:
    about: An issuer whose cards are designed to be held in pairs.
    max_new_cards: 2
    bonus_once: true
  Fennhollow:
    about: A maker of shop cards that approves most applicants.
    bonus_once: true
  Galdmere:
    about: The bank of a hotel group.
    max_recent_cards: 5
    max_new_cards: 2
  Hearthwyn:
    about: An issuer that grew out of a rent collection service.
    max_new_cards: 1
    max_cards: 2
  Inverquill:
    about: A coastal bank that rewards each customer only once.
    max_recent_cards: 5
    bonus_once: true
  Jessamy:
    about: A young issuer with an app and no branches.
    max_new_cards: 1
  Kestrelby Savings:
    about: A rural savings bank and mortgage lender.
    max_recent_cards: 4
    max_cards: 2

housing_options:
  - name: Hearth Rent Basic
    about: The issuer sends the landlord a transfer, and bills the card.
    pays: [rent]
    cards: [hearthwyn-key, hearthwyn-key-plus, hearthwyn-manor]
    rate: 1
    cap: 18000
  - name: Hearth Rent Boost
    about: A paid tier of the same service, for high rents.
    pays: [rent]
    cards: [hearthwyn-key, hearthwyn-key-plus, hearthwyn-manor]
    rate: 1.5
    annual_fee: 150
  - name: Hearth Mortgage Link
    about: The issuer pays the lender, and bills the card.
    pays: [mortgage]
    cards: [hearthwyn-deed, hearthwyn-manor]
    rate: 1.25
    cap: 30000
    fee_percent: 0.25
  - name: Dunmarrow Mortgage Desk
    about: A service for members, whoever their lender is.
    pays: [mortgage]
    cards: [dunmarrow-homestead]
    rate: 0.75
    cap: 24000
  - name: Corvane Home Miles
    about: A way to turn a housing payment into travel, for a fee.
    cards: [corvane-hop, corvane-wayfarer, corvane-zenith]
    rate: 2
    cap: 36000
    fee_percent: 1.4
  - name: Brindlemoor Bill Pay
    about: A subscription that adds housing to the bills that the issuer will pay.
    cards: [brindlemoor-plain, brindlemoor-pantry-plus, brindlemoor-quietude]
    rate: 0.75
    annual_fee: 96
  - name: Alder Doorstep
    about: The bank's answer to the rent cards, open to its flat-rate and travel cards.
    pays: [rent]
    cards: [alderwick-meadow, alderwick-canopy, alderwick-crown]
    rate: 1
    cap: 24000
    fee_percent: 0.6
  - name: Kestrelby Mortgage Rewards
    about: A small return on the monthly payment, with nothing to pay for it.
    pays: [mortgage]
    cards: [kestrelby-gable, kestrelby-landfall]
    rate: 0.5
    cap: 30000
  - name: Jessamy Rent Split
    about: A feature of the issuer's app, built for people who share a flat.
    pays: [rent]
    cards: [jessamy-open, jessamy-everything]
    rate: 1
    cap: 12000
    annual_fee: 24
  - name: Ledgerspan
    about: An independent service that charges the card as an ordinary purchase.
    fee_percent: 2.4
    counts_toward_bonuses: true

cards:
  - id: alderwick-sprout
    name: Alderwick Sprout
    issuer: Alderwick Bank
    about: >-
      A first points card for the weekly shop and the pharmacy counter. Its points are worth more
      beside one of the bank's travel cards.
    program: Alder Points
    base_rate: 1
    rates: {groceries: {rate: 3, cap: 6000}, pharmacy: 4}
    foreign_fee_percent: 3
    bonus: {points: 17500, spend: 1000, months: 3}
    perks: [purchase protection]
    min_credit_score: 640

  - id: alderwick-meadow
    name: Alderwick Meadow
    issuer: Alderwick Bank
    about: >-
      The bank's card for people who will not track categories, and a common partner for Canopy or
      Crown.
    program: Alder Points
    base_rate: 1.5
    rates: {dining: 3}
    foreign_fee_percent: 3
    bonus: {points: 15000, spend: 1500, months: 3}
    perks: [an extended warranty]
    min_credit_score: 670

  - id: alderwick-lantern
    name: Alderwick Lantern
    issuer: Alderwick Bank
    about: >-
      Marketed for nights in and nights out, with a second rate for the bills that keep the lights
      on.
    program: Alder Points
    base_rate: 1
    rates: {entertainment: {rate: 5, cap: 6000}, utilities: 3}
    foreign_fee_percent: 3
    bonus: {points: 17500, spend: 1500, months: 3}
    credits: {streaming: 36}
    perks: [phone cover]
    min_credit_score: 670

  - id: alderwick-canopy
    name: Alderwick Canopy
    issuer: Alderwick Bank
    about: >-
      The cheapest way into the bank's transfer partners, aimed at people who take one or two
      trips a year.
    annual_fee: 95
    program: Alder Points
    unlocks_transfers: true
    base_rate: 1
    rates: {dining: 3, flights: 2, hotels: 3}
    bonus: {points: 32000, spend: 4000, months: 3}
    credits: {hotel stays: 50}
    perks: [rental car cover, trip delay cover]
    min_credit_score: 700

  - id: alderwick-crown
    name: Alderwick Crown
    issuer: Alderwick Bank
    about: >-
      The bank's flagship, cast in metal. Its fee is meant to be won back through credits, which
      suit only some households.
    annual_fee: 495
    program: Alder Points
    unlocks_transfers: true
    base_rate: 1
    rates: {flights: 5, hotels: 5, dining: 3}
    bonus: {points: 55000, spend: 6000, months: 3}
    credits: {airline extras: 200, food delivery: 120, airport security: 25}
    perks: [lounge access, rental car cover, trip delay cover]
    min_credit_score: 740

  - id: alderwick-timber
    name: Alderwick Timber
    issuer: Alderwick Bank
    about: >-
      Sold at the tills of hardware shops to people in the middle of a renovation. It allows
      longer than most to reach its bonus.
    program: Alder Points
    base_rate: 1
    rates: {home improvement: {rate: 4, cap: 12000}, fuel: 2}
    foreign_fee_percent: 3
    bonus: {points: 20000, spend: 4000, months: 6}
    perks: [an extended warranty]
    min_credit_score: 670

  - id: brindlemoor-plain
    name: Brindlemoor Plain
    issuer: Brindlemoor
    about: >-
      One rate on everything, paid as a statement credit. The issuer advertises it as the last
      card that you will need.
    base_rate: 2
    foreign_fee_percent: 3
    bonus: {dollars: 75, spend: 1500, months: 3}
    min_credit_score: 670

  - id: brindlemoor-pantry
    name: Brindlemoor Pantry
    issuer: Brindlemoor
    about: >-
      A supermarket card with no fee, and the lighter sibling of Pantry Plus.
    base_rate: 1
    rates: {groceries: {rate: 3, cap: 9000}, online shopping: {rate: 3, cap: 6000}}
    foreign_fee_percent: 2.7
    bonus: {dollars: 175, spend: 2000, months: 6}
    perks: [purchase protection]
    min_credit_score: 660

  - id: brindlemoor-pantry-plus
    name: Brindlemoor Pantry Plus
    issuer: Brindlemoor
    about: >-
      Advertised on its headline supermarket rate, which a large family can exhaust well before
      the year is out.
    annual_fee: 95
    base_rate: 1
    rates: {groceries: {rate: 6, cap: 6000}, entertainment: 3}
    foreign_fee_percent: 2.7
    bonus: {dollars: 225, spend: 3000, months: 6}
    credits: {streaming: 84}
    perks: [purchase protection, an extended warranty]
    min_credit_score: 690

  - id: brindlemoor-roadway
    name: Brindlemoor Roadway
    issuer: Brindlemoor
    about: >-
      Made for long drives and the tolls and parking that come with them.
    base_rate: 1
    rates: {fuel: {rate: 5, cap: 7000}, transit: 2}
    foreign_fee_percent: 3
    bonus: {dollars: 150, spend: 1000, months: 3}
    credits: {roadside assistance: 40}
    perks: [rental car cover]
    min_credit_score: 650

  - id: brindlemoor-supper-club
    name: Brindlemoor Supper Club
    issuer: Brindlemoor
    about: >-
      For people who eat out more than they cook. Holders get early word of restaurant openings.
    annual_fee: 95
    first_year_free: true
    base_rate: 1
    rates: {dining: 4, entertainment: 3}
    bonus: {dollars: 150, spend: 3000, months: 3}
    credits: {food delivery: 60}
    min_credit_score: 700

  - id: brindlemoor-quietude
    name: Brindlemoor Quietude
    issuer: Brindlemoor
    about: >-
      A premium card for people who want the comforts of travel, but would rather have cash than
      learn about points.
    annual_fee: 350
    base_rate: 1.5
    rates: {flights: 4, hotels: 4, purchases abroad: 3}
    bonus: {dollars: 450, spend: 5000, months: 3}
    credits: {rideshare: 150, airport security: 25}
    perks: [lounge access, trip delay cover, phone cover]
    min_credit_score: 740

  - id: corvane-hop
    name: Corvane Hop
    issuer: Corvane
    about: >-
      A travel card with no fee, often a first card for students who spend a term in another
      country.
    program: Corvane Points
    base_rate: 1.5
    rates: {transit: 4, purchases abroad: 2.5}
    bonus: {points: 20000, spend: 1000, months: 3}
    min_credit_score: 650

  - id: corvane-wayfarer
    name: Corvane Wayfarer
    issuer: Corvane
    about: >-
      A flat rate in points with access to the partners, for travellers who want only one card.
    annual_fee: 95
    program: Corvane Points
    unlocks_transfers: true
    base_rate: 2
    rates: {hotels: 4}
    bonus: {points: 35000, spend: 4000, months: 3}
    credits: {airport security: 25}
    perks: [rental car cover]
    min_credit_score: 700

  - id: corvane-tailwind
    name: Corvane Tailwind
    issuer: Corvane
    about: >-
      Built around flying. The issuer sells it at airport gates, on the strength of its baggage
      allowance.
    annual_fee: 99
    first_year_free: true
    program: Corvane Points
    base_rate: 1
    rates: {flights: 5, dining: 2}
    bonus: {points: 22000, spend: 2500, months: 3}
    credits: {airline extras: 60}
    perks: [a free checked bag]
    min_credit_score: 690

  - id: corvane-zenith
    name: Corvane Zenith
    issuer: Corvane
    about: >-
      The top of the range, with the issuer's own lounges and a yearly allowance for hotels.
    annual_fee: 395
    program: Corvane Points
    unlocks_transfers: true
    base_rate: 2
    rates: {flights: 5, hotels: 6}
    bonus: {points: 50000, spend: 8000, months: 6}
    credits: {hotel stays: 250, airport security: 25}
    perks: [lounge access, a free checked bag, trip delay cover]
    min_credit_score: 750

  - id: corvane-parcel
    name: Corvane Parcel
    issuer: Corvane
    about: >-
      A card for the doorstep, pitched at households that buy nearly everything from a screen.
    program: Corvane Points
    base_rate: 1
    rates: {online shopping: {rate: 6, cap: 8000}, pharmacy: 2}
    foreign_fee_percent: 2
    bonus: {points: 17500, spend: 1500, months: 3}
    credits: {a delivery membership: 50}
    perks: [purchase protection]
    min_credit_score: 670

  - id: corvane-table
    name: Corvane Table
    issuer: Corvane
    about: >-
      The issuer's food card. It pays well on meals at home and away, but cannot reach the
      partners by itself.
    annual_fee: 150
    program: Corvane Points
    base_rate: 1
    rates: {dining: {rate: 6, cap: 10000}, groceries: {rate: 4, cap: 10000}}
    bonus: {points: 30000, spend: 4000, months: 3}
    credits: {food delivery: 120}
    min_credit_score: 710

  - id: dunmarrow-member
    name: Dunmarrow Member
    issuer: Dunmarrow Credit Union
    about: >-
      The credit union's standard card, open to people with a short or bruised credit history.
    base_rate: 1.5
    rates: {utilities: 3}
    foreign_fee_percent: 1
    bonus: {dollars: 100, spend: 500, months: 3}
    min_credit_score: 600

  - id: dunmarrow-household
    name: Dunmarrow Household
    issuer: Dunmarrow Credit Union
    about: >-
      Designed around the bills that arrive whether or not you go shopping.
    base_rate: 1
    rates: {utilities: {rate: 5, cap: 6000}, home improvement: 2}
    foreign_fee_percent: 1
    bonus: {dollars: 150, spend: 1500, months: 3}
    perks: [phone cover]
    min_credit_score: 640

  - id: dunmarrow-wellbeing
    name: Dunmarrow Wellbeing
    issuer: Dunmarrow Credit Union
    about: >-
      For members with regular prescriptions, and a contribution toward staying fit.
    base_rate: 1
    rates: {pharmacy: {rate: 5, cap: 7500}, groceries: 2}
    foreign_fee_percent: 1
    bonus: {dollars: 125, spend: 1000, months: 3}
    credits: {a gym: 60}
    min_credit_score: 640

  - id: dunmarrow-commuter
    name: Dunmarrow Commuter
    issuer: Dunmarrow Credit Union
    about: >-
      Covers the trip to work by any means, from a season ticket to a full tank.
    base_rate: 1
    rates: {transit: {rate: 5, cap: 6000}, fuel: 3}
    foreign_fee_percent: 1
    bonus: {dollars: 125, spend: 1000, months: 3}
    credits: {bike hire: 45}
    min_credit_score: 630

  - id: dunmarrow-keystone
    name: Dunmarrow Keystone
    issuer: Dunmarrow Credit Union
    about: >-
      A high flat rate in return for a fee and no bonus. It is meant for heavy spending that fits
      no category.
    annual_fee: 120
    base_rate: 2.6
    perks: [an extended warranty, rental car cover]
    min_credit_score: 730

  - id: dunmarrow-homestead
    name: Dunmarrow Homestead
    issuer: Dunmarrow Credit Union
    about: >-
      Aimed at members who own their homes, and the only card that the credit union's mortgage
      desk accepts.
    annual_fee: 60
    base_rate: 1
    rates: {home improvement: {rate: 5, cap: 8000}, utilities: 2}
    foreign_fee_percent: 1
    bonus: {dollars: 175, spend: 2500, months: 3}
    credits: {home security: 96}
    perks: [an extended warranty]
    min_credit_score: 690

  - id: eskerly-gasket
    name: Eskerly Gasket
    issuer: Eskerly
    about: >-
      A points card for drivers, which also covers the parts and tools for a weekend in the
      garage.
    program: Esker Points
    base_rate: 1
    rates: {fuel: 4, home improvement: 3}
    foreign_fee_percent: 3
    bonus: {points: 15000, spend: 1500, months: 3}
    perks: [rental car cover]
    min_credit_score: 660

  - id: eskerly-encore
    name: Eskerly Encore
    issuer: Eskerly
    about: >-
      For concerts, matches and the dinner beforehand. Holders can book some events early.
    program: Esker Points
    base_rate: 1
    rates: {entertainment: 4, dining: {rate: 3, cap: 5000}}
    foreign_fee_percent: 3
    bonus: {points: 15000, spend: 1000, months: 3}
    credits: {event tickets: 40}
    min_credit_score: 670

  - id: eskerly-steady
    name: Eskerly Steady
    issuer: Eskerly
    about: >-
      A flat rate in points. On its own it is ordinary, and the issuer counts on holders adding
      Passage later.
    program: Esker Points
    base_rate: 1.8
    foreign_fee_percent: 3
    bonus: {points: 12500, spend: 2000, months: 3}
    min_credit_score: 680

  - id: eskerly-passage
    name: Eskerly Passage
    issuer: Eskerly
    about: >-
      The issuer's middle card, which spreads a modest rate over many categories and opens the way
      to its partners.
    annual_fee: 95
    program: Esker Points
    unlocks_transfers: true
    base_rate: 1
    rates: {flights: 3, fuel: 3, groceries: {rate: 2.5, cap: 12000}}
    bonus: {points: 30000, spend: 4000, months: 3}
    credits: {hotel stays: 80}
    perks: [trip delay cover]
    min_credit_score: 710

  - id: eskerly-basalt
    name: Eskerly Basalt
    issuer: Eskerly
    about: >-
      Sold as a membership more than a card, with a long list of credits to set against the
      highest fee on the market.
    annual_fee: 650
    program: Esker Points
    unlocks_transfers: true
    base_rate: 1
    rates: {flights: 6, purchases abroad: 3}
    bonus: {points: 70000, spend: 9000, months: 6}
    credits: {airline extras: 150, rideshare: 180, a gym: 200, streaming: 120}
    perks: [lounge access, hotel status, trip delay cover]
    min_credit_score: 760

  - id: eskerly-metro
    name: Eskerly Metro
    issuer: Eskerly
    about: >-
      A city card for people without a car, who get about by train, bike and taxi.
    annual_fee: 75
    program: Esker Points
    base_rate: 1
    rates: {transit: 6, dining: 3}
    bonus: {points: 22500, spend: 2500, months: 3}
    credits: {rideshare: 96, bike hire: 60}
    perks: [phone cover]
    min_credit_score: 690

  - id: fennhollow-basket
    name: Fennhollow Basket
    issuer: Fennhollow
    about: >-
      The house card of an online marketplace, though its rate applies at every web shop.
    base_rate: 1
    rates: {online shopping: 4}
    foreign_fee_percent: 3
    bonus: {dollars: 100, spend: 500, months: 3}
    perks: [purchase protection]
    min_credit_score: 640

  - id: fennhollow-warehouse
    name: Fennhollow Warehouse
    issuer: Fennhollow
    about: >-
      For people who buy in bulk and fill the tank on the way home.
    annual_fee: 60
    base_rate: 1.5
    rates: {fuel: {rate: 4, cap: 8000}, groceries: 3}
    foreign_fee_percent: 3
    bonus: {dollars: 150, spend: 2000, months: 3}
    credits: {a warehouse club: 60}
    perks: [an extended warranty]
    min_credit_score: 680

  - id: fennhollow-workshop
    name: Fennhollow Workshop
    issuer: Fennhollow
    about: >-
      Aimed at keen renovators, whose big purchases would run past the caps of other cards.
    base_rate: 1
    rates: {home improvement: 3.5, online shopping: 2}
    foreign_fee_percent: 3
    bonus: {dollars: 150, spend: 2000, months: 3}
    perks: [an extended warranty]
    min_credit_score: 660

  - id: fennhollow-kickoff
    name: Fennhollow Kickoff
    issuer: Fennhollow
    about: >-
      Advertised almost wholly on its bonus. What it earns afterwards is in the small print.
    base_rate: 1
    foreign_fee_percent: 3
    bonus: {dollars: 325, spend: 4500, months: 3}
    min_credit_score: 700

  - id: fennhollow-screen
    name: Fennhollow Screen
    issuer: Fennhollow
    about: >-
      For subscriptions and the connection that carries them, with cover for the phone that they
      are watched on.
    annual_fee: 40
    base_rate: 1
    rates: {entertainment: {rate: 6, cap: 4000}, utilities: {rate: 4, cap: 5000}}
    foreign_fee_percent: 3
    bonus: {dollars: 175, spend: 1500, months: 3}
    credits: {streaming: 72}
    perks: [phone cover]
    min_credit_score: 660

  - id: fennhollow-remedy
    name: Fennhollow Remedy
    issuer: Fennhollow
    about: >-
      The card of a chain of pharmacies, accepted everywhere and with no cap on its main rate.
    base_rate: 1
    rates: {pharmacy: 4, transit: 2}
    foreign_fee_percent: 3
    bonus: {dollars: 150, spend: 1500, months: 3}
    min_credit_score: 650

  - id: galdmere-guest
    name: Galdmere Guest
    issuer: Galdmere
    about: >-
      The entry card of a hotel group's bank. Its points come in large numbers and are worth
      little each.
    program: Galdmere Points
    base_rate: 2
    rates: {hotels: 8, dining: 4}
    bonus: {points: 30000, spend: 1500, months: 3}
    min_credit_score: 660

  - id: galdmere-suite
    name: Galdmere Suite
    issuer: Galdmere
    about: >-
      For regular guests, with a standing upgrade and an allowance toward one stay a year.
    annual_fee: 125
    program: Galdmere Points
    unlocks_transfers: true
    base_rate: 2
    rates: {hotels: 11, fuel: 5, groceries: 4}
    bonus: {points: 65000, spend: 3500, months: 3}
    credits: {hotel stays: 100}
    perks: [hotel status]
    min_credit_score: 700

  - id: galdmere-penthouse
    name: Galdmere Penthouse
    issuer: Galdmere
    about: >-
      The hotel group's grandest card, for people who spend many nights a year away from home.
    annual_fee: 450
    program: Galdmere Points
    unlocks_transfers: true
    base_rate: 3
    rates: {hotels: 14, flights: 7, dining: 6}
    bonus: {points: 100000, spend: 7000, months: 6}
    credits: {hotel stays: 200, airline extras: 120}
    perks: [hotel status, lounge access]
    min_credit_score: 750

  - id: galdmere-overseas
    name: Galdmere Overseas
    issuer: Galdmere
    about: >-
      Made for people who live partly in another country, and pay for ordinary things there.
    annual_fee: 49
    program: Galdmere Points
    base_rate: 2
    rates: {purchases abroad: 8, transit: 4}
    bonus: {points: 35000, spend: 2000, months: 3}
    credits: {mobile roaming: 90}
    perks: [trip delay cover]
    min_credit_score: 680

  - id: galdmere-jetway
    name: Galdmere Jetway
    issuer: Galdmere
    about: >-
      A card for people who buy their own plane tickets, on whichever airline is cheapest.
    program: Galdmere Points
    base_rate: 2
    rates: {flights: {rate: 8, cap: 7000}, online shopping: 3}
    bonus: {points: 27500, spend: 2000, months: 3}
    perks: [trip delay cover]
    min_credit_score: 680

  - id: galdmere-weekender
    name: Galdmere Weekender
    issuer: Galdmere
    about: >-
      For short breaks close to home: the drive there, and something to see on arrival.
    annual_fee: 89
    first_year_free: true
    program: Galdmere Points
    base_rate: 2
    rates: {entertainment: 7, fuel: 6}
    foreign_fee_percent: 2
    bonus: {points: 25000, spend: 2500, months: 3}
    credits: {event tickets: 75}
    perks: [rental car cover]
    min_credit_score: 690

  - id: hearthwyn-key
    name: Hearthwyn Key
    issuer: Hearthwyn
    about: >-
      The renter's card. Its everyday rates are thin, and its appeal is the issuer's own rent
      service.
    program: Hearth Points
    base_rate: 1
    rates: {dining: 2.5, transit: 2}
    perks: [phone cover]
    min_credit_score: 670

  - id: hearthwyn-key-plus
    name: Hearthwyn Key Plus
    issuer: Hearthwyn
    about: >-
      A step up for renters who travel, and the cheapest card that can transfer this issuer's
      points.
    annual_fee: 95
    program: Hearth Points
    unlocks_transfers: true
    base_rate: 1
    rates: {dining: 3, flights: 3}
    bonus: {points: 12500, spend: 2000, months: 3}
    credits: {rideshare: 60}
    perks: [phone cover, trip delay cover]
    min_credit_score: 710

  - id: hearthwyn-deed
    name: Hearthwyn Deed
    issuer: Hearthwyn
    about: >-
      For owners who are still paying for their home, and still mending it.
    annual_fee: 95
    program: Hearth Points
    base_rate: 1
    rates: {home improvement: 3, utilities: 3}
    foreign_fee_percent: 2
    bonus: {points: 12500, spend: 3000, months: 3}
    credits: {home security: 60}
    perks: [an extended warranty]
    min_credit_score: 700

  - id: hearthwyn-manor
    name: Hearthwyn Manor
    issuer: Hearthwyn
    about: >-
      The issuer's premium card, which works with all of its housing services.
    annual_fee: 375
    program: Hearth Points
    unlocks_transfers: true
    base_rate: 1.5
    rates: {groceries: {rate: 4, cap: 15000}, hotels: 3}
    bonus: {points: 30000, spend: 6000, months: 3}
    credits: {home cleaning: 200, home security: 120}
    perks: [lounge access, purchase protection]
    min_credit_score: 750

  - id: hearthwyn-nest
    name: Hearthwyn Nest
    issuer: Hearthwyn
    about: >-
      A family card for the supermarket and the medicine cabinet. It works with none of the
      issuer's housing services.
    program: Hearth Points
    base_rate: 1
    rates: {groceries: {rate: 4, cap: 7000}, pharmacy: 3}
    foreign_fee_percent: 2
    bonus: {points: 15000, spend: 1500, months: 3}
    min_credit_score: 660

  - id: hearthwyn-porch
    name: Hearthwyn Porch
    issuer: Hearthwyn
    about: >-
      For things that are delivered and bills that are paid from the sofa.
    program: Hearth Points
    base_rate: 1
    rates: {online shopping: {rate: 4, cap: 9000}, utilities: {rate: 4, cap: 4000}}
    foreign_fee_percent: 2
    bonus: {points: 14000, spend: 1000, months: 3}
    credits: {a delivery membership: 40}
    perks: [purchase protection]
    min_credit_score: 660

  - id: inverquill-tide
    name: Inverquill Tide
    issuer: Inverquill
    about: >-
      A starter card from a bank that grew up around a ferry port, and still favours ways of
      getting about.
    program: Quill Points
    base_rate: 1
    rates: {transit: 4, fuel: {rate: 3, cap: 6000}}
    foreign_fee_percent: 2
    bonus: {points: 15000, spend: 1000, months: 3}
    min_credit_score: 640

  - id: inverquill-harbour
    name: Inverquill Harbour
    issuer: Inverquill
    about: >-
      The bank's travel card. It pairs its partners with a good rate on ordinary purchases in
      other countries.
    annual_fee: 95
    first_year_free: true
    program: Quill Points
    unlocks_transfers: true
    base_rate: 1
    rates: {purchases abroad: 3, hotels: 3, dining: 2}
    bonus: {points: 20000, spend: 3000, months: 3}
    credits: {mobile roaming: 60}
    perks: [trip delay cover, rental car cover]
    min_credit_score: 710

  - id: inverquill-admiral
    name: Inverquill Admiral
    issuer: Inverquill
    about: >-
      A premium card with a large bonus, which asks for a great deal of spending in the first half
      of the year.
    annual_fee: 425
    program: Quill Points
    unlocks_transfers: true
    base_rate: 1.5
    rates: {flights: 4, hotels: 4, purchases abroad: 4}
    bonus: {points: 55000, spend: 12000, months: 6}
    credits: {hotel stays: 150, rideshare: 120}
    perks: [lounge access, a free checked bag, rental car cover]
    min_credit_score: 750

  - id: inverquill-galley
    name: Inverquill Galley
    issuer: Inverquill
    about: >-
      For home cooks and their guests. Both of its food rates stop at a cap that a busy kitchen
      will reach.
    program: Quill Points
    base_rate: 1
    rates: {groceries: {rate: 4, cap: 5000}, dining: {rate: 4, cap: 5000}}
    foreign_fee_percent: 2
    bonus: {points: 14000, spend: 1500, months: 3}
    min_credit_score: 670

  - id: inverquill-cargo
    name: Inverquill Cargo
    issuer: Inverquill
    about: >-
      For people who order large things: furniture, appliances and the materials for a new room.
    annual_fee: 55
    program: Quill Points
    base_rate: 1
    rates: {online shopping: 4, home improvement: 4}
    foreign_fee_percent: 2
    bonus: {points: 21000, spend: 3000, months: 3}
    credits: {a delivery membership: 70}
    perks: [purchase protection, an extended warranty]
    min_credit_score: 690

  - id: inverquill-beacon
    name: Inverquill Beacon
    issuer: Inverquill
    about: >-
      A card for running a home, with an allowance for keeping it safe.
    program: Quill Points
    base_rate: 1
    rates: {utilities: 4, pharmacy: {rate: 3, cap: 4000}}
    foreign_fee_percent: 2
    bonus: {points: 14000, spend: 1500, months: 3}
    credits: {home security: 36}
    perks: [phone cover]
    min_credit_score: 660

  - id: jessamy-open
    name: Jessamy Open
    issuer: Jessamy
    about: >-
      The issuer's app-only card, with no fees of any kind and a rate to match.
    base_rate: 1.6
    bonus: {dollars: 125, spend: 1000, months: 3}
    min_credit_score: 620

  - id: jessamy-nomad
    name: Jessamy Nomad
    issuer: Jessamy
    about: >-
      For people who work from wherever they are, and spend a good part of the year in other
      currencies.
    base_rate: 1
    rates: {purchases abroad: {rate: 4, cap: 10000}, hotels: 2}
    bonus: {dollars: 150, spend: 1500, months: 3}
    credits: {mobile roaming: 48}
    perks: [phone cover]
    min_credit_score: 680

  - id: jessamy-getaway
    name: Jessamy Getaway
    issuer: Jessamy
    about: >-
      Pays cash on the two big costs of a holiday, up to about what one family trip comes to.
    base_rate: 1
    rates: {flights: {rate: 5, cap: 5000}, hotels: {rate: 5, cap: 5000}}
    bonus: {dollars: 125, spend: 1500, months: 3}
    perks: [trip delay cover]
    min_credit_score: 680

  - id: jessamy-arcade
    name: Jessamy Arcade
    issuer: Jessamy
    about: >-
      Pitched at players and fans, with a rate that covers games as well as tickets.
    base_rate: 1.25
    rates: {entertainment: 3.5, online shopping: 2.5}
    foreign_fee_percent: 1.5
    bonus: {dollars: 150, spend: 1000, months: 3}
    credits: {streaming: 24}
    min_credit_score: 650

  - id: jessamy-everything
    name: Jessamy Everything
    issuer: Jessamy
    about: >-
      A paid tier that bundles a better flat rate with the subscriptions that the issuer thinks
      you have.
    annual_fee: 180
    base_rate: 2.25
    bonus: {dollars: 200, spend: 4000, months: 3}
    credits: {streaming: 96, food delivery: 96, a gym: 96}
    perks: [phone cover, purchase protection]
    min_credit_score: 720

  - id: jessamy-lunchbox
    name: Jessamy Lunchbox
    issuer: Jessamy
    about: >-
      For the working day: the ride in, and the sandwich at noon.
    base_rate: 1
    rates: {dining: 3.5, transit: 3.5}
    foreign_fee_percent: 1.5
    bonus: {dollars: 125, spend: 1000, months: 3}
    credits: {bike hire: 30}
    min_credit_score: 650

  - id: kestrelby-acre
    name: Kestrelby Acre
    issuer: Kestrelby Savings
    about: >-
      A country lender's card for people who live a long drive from the nearest shop.
    base_rate: 1.25
    rates: {fuel: 3.5, groceries: 2.5}
    foreign_fee_percent: 3
    bonus: {dollars: 125, spend: 1000, months: 3}
    credits: {roadside assistance: 60}
    min_credit_score: 630

  - id: kestrelby-harvest
    name: Kestrelby Harvest
    issuer: Kestrelby Savings
    about: >-
      Has no cap on its supermarket rate, which makes it a rival to dearer cards for the very
      largest households.
    annual_fee: 45
    base_rate: 1
    rates: {groceries: 4}
    foreign_fee_percent: 3
    bonus: {dollars: 175, spend: 2000, months: 3}
    credits: {a warehouse club: 45}
    min_credit_score: 680

  - id: kestrelby-gable
    name: Kestrelby Gable
    issuer: Kestrelby Savings
    about: >-
      For borrowers who would like something back on the mortgage, and who keep the house in
      repair.
    base_rate: 1.25
    rates: {home improvement: 2.5, utilities: 2.5}
    foreign_fee_percent: 3
    bonus: {dollars: 100, spend: 2000, months: 3}
    perks: [an extended warranty]
    min_credit_score: 690

  - id: kestrelby-almanac
    name: Kestrelby Almanac
    issuer: Kestrelby Savings
    about: >-
      Meant for retired members, with rates on the costs that grow with age and help around the
      house.
    annual_fee: 35
    base_rate: 1.25
    rates: {pharmacy: 5, utilities: 3}
    foreign_fee_percent: 3
    bonus: {dollars: 150, spend: 1500, months: 3}
    credits: {home cleaning: 80}
    perks: [purchase protection]
    min_credit_score: 660

  - id: kestrelby-landfall
    name: Kestrelby Landfall
    issuer: Kestrelby Savings
    about: >-
      The lender's one travel card, and the cheapest on the market to include a lounge pass.
    annual_fee: 195
    base_rate: 1.5
    rates: {flights: 3, purchases abroad: 2.5}
    bonus: {dollars: 250, spend: 3000, months: 3}
    credits: {airport security: 25}
    perks: [lounge access]
    min_credit_score: 730

  - id: kestrelby-innkeeper
    name: Kestrelby Innkeeper
    issuer: Kestrelby Savings
    about: >-
      For people who are on the road for work, and pay for the room and the dinner themselves.
    annual_fee: 70
    base_rate: 1
    rates: {hotels: 5, dining: 2.5, fuel: 2.5}
    foreign_fee_percent: 1
    bonus: {dollars: 200, spend: 2500, months: 3}
    credits: {hotel stays: 50}
    perks: [hotel status, rental car cover]
    min_credit_score: 700
