# The fifteen fixed tasks. Each offer holds the customer's best cards of the whole knowledge base.
tasks:
  - id: easy_01
    difficulty: easy
    customer:
      story: >-
        I am a fictional customer: a parent of three, and most of our money goes at the
        supermarket. I want one card and no fuss. Which should it be?
      monthly_spending:
        groceries: 1400
        dining: 120
        fuel: 150
        utilities: 200
        other purchases: 300
      max_cards: 1
    offer:
      [alderwick-meadow, alderwick-crown, alderwick-timber, brindlemoor-roadway, corvane-parcel,
       dunmarrow-member, dunmarrow-wellbeing, dunmarrow-commuter, dunmarrow-keystone,
       eskerly-encore, eskerly-passage, fennhollow-remedy, galdmere-suite, galdmere-jetway,
       hearthwyn-key-plus, hearthwyn-nest, inverquill-cargo, inverquill-beacon, jessamy-arcade,
       kestrelby-harvest]

  - id: easy_02
    difficulty: easy
    customer:
      story: >-
        I am a fictional customer: a district nurse who drives all day and pays for the fuel.
        I would like a single card. Which gives me the most back?
      monthly_spending:
        groceries: 260
        dining: 90
        fuel: 580
        transit: 110
        other purchases: 180
      max_cards: 1
    offer:
      [alderwick-sprout, alderwick-crown, brindlemoor-pantry, brindlemoor-roadway, corvane-hop,
       corvane-wayfarer, dunmarrow-keystone, dunmarrow-homestead, fennhollow-warehouse,
       fennhollow-kickoff, fennhollow-remedy, galdmere-suite, galdmere-penthouse, galdmere-overseas,
       galdmere-jetway, hearthwyn-key, hearthwyn-manor, inverquill-admiral, jessamy-getaway,
       jessamy-everything]

  - id: easy_03
    difficulty: easy
    customer:
      story: >-
        I am a fictional customer: a student on a small budget, who mostly pays for trains. I keep
        seeing adverts for big bonuses. Which one card should I really get?
      monthly_spending:
        groceries: 140
        dining: 60
        transit: 230
        entertainment: 40
      max_cards: 1
    offer:
      [alderwick-lantern, alderwick-crown, alderwick-timber, brindlemoor-quietude, corvane-wayfarer,
       corvane-tailwind, corvane-zenith, dunmarrow-commuter, dunmarrow-keystone, eskerly-metro,
       fennhollow-workshop, fennhollow-remedy, hearthwyn-key-plus, hearthwyn-manor,
       inverquill-admiral, jessamy-arcade, jessamy-lunchbox, kestrelby-acre, kestrelby-harvest,
       kestrelby-gable]

  - id: easy_04
    difficulty: easy
    customer:
      story: >-
        I am a fictional customer: retired, with several prescriptions and a house that is
        expensive to heat. One card is all that I care to manage.
      monthly_spending:
        groceries: 320
        utilities: 340
        pharmacy: 520
        other purchases: 150
      max_cards: 1
    offer:
      [alderwick-sprout, alderwick-timber, brindlemoor-pantry-plus, brindlemoor-supper-club,
       corvane-hop, corvane-parcel, dunmarrow-household, eskerly-gasket, eskerly-encore,
       eskerly-basalt, fennhollow-remedy, galdmere-guest, galdmere-suite, hearthwyn-key,
       inverquill-tide, inverquill-admiral, jessamy-getaway, jessamy-arcade, kestrelby-almanac,
       kestrelby-innkeeper]

  - id: easy_05
    difficulty: easy
    customer:
      story: >-
        I am a fictional customer, and will spend the year doing up an old house. I want to put
        all of it on one card, so that I can see what it cost.
      monthly_spending:
        groceries: 380
        fuel: 120
        online shopping: 450
        home improvement: 1500
        other purchases: 250
      max_cards: 1
    offer:
      [brindlemoor-pantry, brindlemoor-quietude, corvane-wayfarer, corvane-parcel, corvane-table,
       dunmarrow-household, dunmarrow-commuter, eskerly-encore, eskerly-passage, eskerly-metro,
       fennhollow-basket, galdmere-penthouse, galdmere-jetway, galdmere-weekender,
       hearthwyn-key-plus, inverquill-cargo, jessamy-nomad, kestrelby-acre, kestrelby-almanac,
       kestrelby-landfall]

  - id: medium_01
    difficulty: medium
    customer:
      story: >-
        I am a fictional customer: a renter in a big city, with no car and a habit of eating out.
        It bothers me that my biggest bill earns nothing.
      monthly_spending:
        groceries: 250
        dining: 780
        transit: 320
        entertainment: 140
        utilities: 110
        other purchases: 260
      housing: {kind: rent, monthly: 2900}
      services: {rideshare: 400, food delivery: 90}
      partners: [Ironleaf Rail]
      max_cards: 2
      max_fees: 200
    offer:
      [alderwick-meadow, brindlemoor-pantry, brindlemoor-roadway, brindlemoor-supper-club,
       brindlemoor-quietude, corvane-tailwind, corvane-table, dunmarrow-household,
       dunmarrow-wellbeing, dunmarrow-commuter, eskerly-gasket, eskerly-metro, fennhollow-basket,
       fennhollow-workshop, fennhollow-kickoff, galdmere-guest, galdmere-overseas,
       galdmere-weekender, hearthwyn-key-plus, hearthwyn-porch, inverquill-admiral, jessamy-getaway,
       jessamy-arcade, jessamy-everything]

  - id: medium_02
    difficulty: medium
    customer:
      story: >-
        I am a fictional customer: we are a family of five in the suburbs, with two cars and a
        mortgage. We do not travel, so we want cash.
      monthly_spending:
        groceries: 1300
        fuel: 520
        online shopping: 380
        utilities: 390
        pharmacy: 90
        other purchases: 420
      housing: {kind: mortgage, monthly: 2200}
      services: {streaming: 180, a warehouse club: 60}
      max_cards: 3
      max_fees: 100
    offer:
      [alderwick-sprout, alderwick-lantern, alderwick-crown, brindlemoor-plain, brindlemoor-pantry,
       brindlemoor-pantry-plus, brindlemoor-roadway, corvane-wayfarer, corvane-zenith,
       dunmarrow-wellbeing, eskerly-gasket, eskerly-encore, eskerly-passage, galdmere-suite,
       galdmere-overseas, hearthwyn-key-plus, hearthwyn-porch, inverquill-tide, inverquill-admiral,
       inverquill-galley, inverquill-cargo, kestrelby-acre, kestrelby-gable, kestrelby-landfall]

  - id: medium_03
    difficulty: medium
    customer:
      story: >-
        I am a fictional customer: a consultant who flies most months, always with one airline.
        I will pay a fee if it earns its keep.
      monthly_spending:
        groceries: 200
        dining: 520
        flights: 1100
        hotels: 700
        purchases abroad: 300
        other purchases: 400
      housing: {kind: rent, monthly: 1900}
      services: {airline extras: 140, hotel stays: 600, airport security: 25}
      partners: [Norlight Airways]
      max_cards: 2
      max_fees: 500
    offer:
      [alderwick-lantern, alderwick-timber, brindlemoor-pantry, brindlemoor-pantry-plus,
       corvane-hop, corvane-tailwind, corvane-zenith, corvane-parcel, dunmarrow-member,
       dunmarrow-wellbeing, dunmarrow-keystone, eskerly-passage, fennhollow-basket,
       fennhollow-kickoff, fennhollow-remedy, galdmere-overseas, galdmere-weekender,
       hearthwyn-key-plus, hearthwyn-manor, hearthwyn-nest, jessamy-open, jessamy-getaway,
       kestrelby-harvest, kestrelby-innkeeper]

  - id: medium_04
    difficulty: medium
    customer:
      story: >-
        I am a fictional customer: a translator who spends part of every month in another country.
        I refuse to pay an annual fee.
      monthly_spending:
        groceries: 220
        transit: 140
        flights: 260
        online shopping: 120
        purchases abroad: 1150
        other purchases: 150
      housing: {kind: rent, monthly: 1100}
      services: {mobile roaming: 150}
      max_cards: 2
      max_fees: 0
    offer:
      [alderwick-sprout, alderwick-meadow, alderwick-canopy, brindlemoor-quietude, corvane-parcel,
       dunmarrow-member, dunmarrow-household, dunmarrow-commuter, eskerly-gasket, eskerly-steady,
       fennhollow-remedy, galdmere-overseas, hearthwyn-key-plus, hearthwyn-deed, hearthwyn-manor,
       hearthwyn-porch, inverquill-harbour, inverquill-galley, inverquill-beacon, jessamy-open,
       jessamy-nomad, jessamy-getaway, jessamy-everything, kestrelby-gable]

  - id: medium_05
    difficulty: medium
    customer:
      story: >-
        I am a fictional customer: I work from home, order nearly everything online and go to a lot
        of concerts. I am saving points for a long stay at one hotel chain.
      monthly_spending:
        groceries: 300
        online shopping: 950
        entertainment: 560
        utilities: 330
        other purchases: 200
      housing: {kind: mortgage, monthly: 3100}
      services: {streaming: 240, event tickets: 300, a delivery membership: 50}
      partners: [Tidewick Hotels]
      max_cards: 3
      max_fees: 150
    offer:
      [alderwick-meadow, alderwick-lantern, alderwick-canopy, brindlemoor-pantry-plus,
       brindlemoor-quietude, corvane-hop, corvane-wayfarer, corvane-tailwind, dunmarrow-keystone,
       dunmarrow-homestead, eskerly-passage, eskerly-basalt, fennhollow-warehouse,
       fennhollow-workshop, galdmere-penthouse, galdmere-weekender, hearthwyn-nest,
       inverquill-galley, inverquill-cargo, jessamy-nomad, jessamy-arcade, jessamy-everything,
       kestrelby-landfall, kestrelby-innkeeper]

  - id: hard_01
    difficulty: hard
    customer:
      story: >-
        I am a fictional customer, and I went through a phase of opening cards. I now pay for one
        that I hardly use. I would love to sit in a lounge, but not at any price.
      monthly_spending:
        groceries: 420
        dining: 640
        transit: 380
        flights: 300
        entertainment: 120
        other purchases: 340
      housing: {kind: rent, monthly: 2400}
      services: {rideshare: 200, food delivery: 120}
      partners: [Solmere Air]
      credit_score: 765
      recent_cards: 5
      held: [alderwick-crown, brindlemoor-plain]
      held_before: [eskerly-passage]
      max_cards: 4
      max_new_cards: 2
      wishes: [{max_fees: 150}, {perk: lounge access}, {perk: phone cover}]
    offer:
      [alderwick-lantern, alderwick-crown, brindlemoor-plain, brindlemoor-pantry-plus,
       brindlemoor-roadway, corvane-wayfarer, corvane-zenith, corvane-table, dunmarrow-household,
       dunmarrow-keystone, eskerly-gasket, eskerly-steady, eskerly-passage, eskerly-basalt,
       eskerly-metro, fennhollow-kickoff, fennhollow-screen, galdmere-overseas, hearthwyn-key,
       hearthwyn-key-plus, hearthwyn-porch, inverquill-tide, inverquill-harbour, inverquill-galley,
       inverquill-beacon, jessamy-open, jessamy-lunchbox, kestrelby-acre, kestrelby-harvest,
       kestrelby-innkeeper]

  - id: hard_02
    difficulty: hard
    customer:
      story: >-
        I am a fictional customer: a new job has me in airports every week, and a lounge matters
        more to me than what it costs. I would like to keep my oldest card if I can.
      monthly_spending:
        groceries: 180
        dining: 450
        flights: 900
        hotels: 850
        purchases abroad: 420
        other purchases: 250
      housing: {kind: mortgage, monthly: 2600}
      services: {hotel stays: 400, airline extras: 100, rideshare: 150}
      partners: [Marrowgate Inns, Zephyrine Air]
      credit_score: 755
      recent_cards: 2
      held: [dunmarrow-member, galdmere-guest]
      held_before: [inverquill-admiral]
      max_cards: 4
      max_new_cards: 3
      wishes: [{perk: lounge access}, {max_fees: 100}, {keep: dunmarrow-member}]
    offer:
      [alderwick-meadow, alderwick-lantern, alderwick-crown, brindlemoor-pantry,
       brindlemoor-roadway, corvane-wayfarer, corvane-tailwind, dunmarrow-member,
       dunmarrow-household, dunmarrow-wellbeing, dunmarrow-homestead, eskerly-gasket,
       fennhollow-screen, fennhollow-remedy, galdmere-guest, galdmere-suite, galdmere-penthouse,
       galdmere-jetway, galdmere-weekender, hearthwyn-key, hearthwyn-deed, hearthwyn-nest,
       hearthwyn-porch, inverquill-tide, inverquill-harbour, inverquill-admiral, inverquill-beacon,
       jessamy-open, jessamy-everything, kestrelby-landfall]

  - id: hard_03
    difficulty: hard
    customer:
      story: >-
        I am a fictional customer, rebuilding my credit on a modest income. I would take every bonus
        going, but I cannot spend more than I do. I have also fallen out with one issuer.
      monthly_spending:
        groceries: 310
        fuel: 240
        utilities: 210
        pharmacy: 130
        entertainment: 50
        other purchases: 90
      housing: {kind: rent, monthly: 950}
      services: {roadside assistance: 60, streaming: 100}
      credit_score: 665
      recent_cards: 4
      held: [fennhollow-basket]
      held_before: [brindlemoor-roadway, brindlemoor-pantry]
      max_cards: 4
      max_new_cards: 3
      wishes: [{avoid_issuer: Fennhollow}, {keep: fennhollow-basket}, {perk: no foreign fee}]
    offer:
      [alderwick-sprout, alderwick-meadow, alderwick-lantern, alderwick-crown, alderwick-timber,
       brindlemoor-pantry, brindlemoor-roadway, brindlemoor-quietude, corvane-hop, corvane-wayfarer,
       corvane-zenith, dunmarrow-household, dunmarrow-commuter, eskerly-basalt, fennhollow-basket,
       fennhollow-warehouse, galdmere-guest, galdmere-overseas, galdmere-jetway, hearthwyn-key,
       hearthwyn-key-plus, hearthwyn-manor, hearthwyn-nest, inverquill-harbour, inverquill-galley,
       jessamy-open, jessamy-getaway, jessamy-everything, kestrelby-acre, kestrelby-almanac]

  - id: hard_04
    difficulty: hard
    customer:
      story: >-
        I am a fictional customer: we have just bought a house that needs everything, and we mean to
        turn the bills into a train journey. I am fond of the premium card that I have.
      monthly_spending:
        groceries: 650
        dining: 150
        fuel: 200
        utilities: 480
        home improvement: 1250
        other purchases: 300
      housing: {kind: mortgage, monthly: 3300}
      services: {home security: 240, home cleaning: 150}
      partners: [Ironleaf Rail]
      credit_score: 735
      recent_cards: 3
      held: [eskerly-basalt, hearthwyn-nest]
      held_before: [fennhollow-kickoff]
      max_cards: 4
      max_new_cards: 2
      wishes: [{perk: an extended warranty}, {max_fees: 300}, {keep: eskerly-basalt}]
    offer:
      [alderwick-sprout, alderwick-crown, brindlemoor-pantry, brindlemoor-pantry-plus, corvane-hop,
       corvane-wayfarer, corvane-tailwind, corvane-table, dunmarrow-household, dunmarrow-wellbeing,
       dunmarrow-commuter, dunmarrow-keystone, eskerly-encore, eskerly-basalt, eskerly-metro,
       fennhollow-basket, fennhollow-warehouse, fennhollow-workshop, fennhollow-kickoff,
       fennhollow-screen, galdmere-suite, galdmere-weekender, hearthwyn-manor, hearthwyn-nest,
       inverquill-tide, inverquill-harbour, inverquill-cargo, jessamy-everything, jessamy-lunchbox,
       kestrelby-gable]

  - id: hard_05
    difficulty: hard
    customer:
      story: >-
        I am a fictional customer: a touring musician, often abroad and always with luggage. Few
        banks will have me after last year's applications, and I have little room in my wallet.
      monthly_spending:
        dining: 380
        fuel: 420
        flights: 350
        hotels: 540
        purchases abroad: 760
        other purchases: 160
      housing: {kind: rent, monthly: 1250}
      services: {mobile roaming: 200, airline extras: 180, hotel stays: 300}
      partners: [Solmere Air, Tidewick Hotels]
      credit_score: 715
      recent_cards: 6
      held: [corvane-hop, eskerly-encore]
      held_before: [eskerly-passage, brindlemoor-supper-club]
      max_cards: 3
      max_new_cards: 2
      wishes:
        - {perk: a free checked bag}
        - {avoid_issuer: Corvane}
        - {perk: hotel status}
        - {max_fees: 50}
    offer:
      [alderwick-sprout, alderwick-lantern, alderwick-crown, brindlemoor-supper-club, corvane-hop,
       corvane-tailwind, corvane-parcel, corvane-table, dunmarrow-member, dunmarrow-household,
       dunmarrow-wellbeing, dunmarrow-homestead, eskerly-encore, eskerly-steady, eskerly-passage,
       fennhollow-warehouse, fennhollow-kickoff, fennhollow-remedy, galdmere-weekender,
       hearthwyn-key, hearthwyn-key-plus, hearthwyn-nest, hearthwyn-porch, inverquill-harbour,
       inverquill-cargo, inverquill-beacon, jessamy-nomad, kestrelby-acre, kestrelby-landfall,
       kestrelby-innkeeper]
