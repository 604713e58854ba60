format: 1
about: The issuers and cards in this example are fictional.

categories:
  groceries: {covers: supermarkets and food shops, typical_monthly: 450}
  dining: {covers: restaurants and cafes, typical_monthly: 250}
  travel: {covers: tickets and rooms, typical_monthly: 150}
  purchases abroad: {typical_monthly: 40, foreign: true}
  other purchases: {typical_monthly: 700}

programs:
  Osprey Points:
    cents: 1
    partners: {Skerry Air: 1.5}

issuers:
  Ospreyfield: {max_recent_cards: 4}
  Tansymoor: {bonus_once: true, max_cards: 2}

housing_options:
  - name: Tansymoor Rent
    pays: [rent]
    cards: [level]
    rate: 1
    cap: 15000
    annual_fee: 40

cards:
  - id: level
    name: Tansymoor Level
    issuer: Tansymoor
    base_rate: 2
    foreign_fee_percent: 3
    bonus: {dollars: 100, spend: 1000}

  - id: orchard
    name: Tansymoor Orchard
    issuer: Tansymoor
    annual_fee: 60
    base_rate: 1
    rates:
      groceries: {rate: 5, cap: 8000}
    foreign_fee_percent: 3
    bonus: {dollars: 150, spend: 2000}
    credits: {streaming: 48}

  - id: bistro
    name: Ospreyfield Bistro
    issuer: Ospreyfield
    program: Osprey Points
    base_rate: 1
    rates: {dining: 4}
    foreign_fee_percent: 2
    bonus: {points: 12000, spend: 1000}

  - id: voyage
    name: Ospreyfield Voyage
    issuer: Ospreyfield
    annual_fee: 150
    program: Osprey Points
    unlocks_transfers: true
    base_rate: 1
    rates: {travel: 4, purchases abroad: 2}
    bonus: {points: 25000, spend: 5000, months: 6}
    perks: [lounge access]
    min_credit_score: 720
