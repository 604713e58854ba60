format: 1
tasks:
  # Spending is given, so the optimiser finds the best answers.
  - id: family_shop
    difficulty: easy
    customer:
      story: I am a fictional customer who feeds a large family. Which one card should I get?
      monthly_spending: {groceries: 700, dining: 80, other purchases: 300}
      max_cards: 1

  - id: frequent_flyer
    difficulty: hard
    customer:
      story: I am a fictional customer who flies often, and I wonder whether to change cards.
      monthly_spending: {dining: 600, travel: 500, purchases abroad: 200, other purchases: 400}
      housing: {kind: rent, monthly: 1400}
      partners: [Skerry Air]
      credit_score: 750
      held: [orchard]
      wishes:
        - perk: lounge access
        - max_fees: 100

  # Nothing can be priced, so the answer is compared with the reference.
  - id: first_card
    customer:
      story: >-
        I am a fictional customer. I will spend $10,000 this year, evenly, on things that fit no
        special category. I want one card.
      max_cards: 1
    reference: {cards: [level], expected_value: 300}

  # Only the answer's form is checked. People can still mark its reasoning.
  - id: open_question
    check: structure
    customer:
      story: I am a fictional customer, about to move abroad. What should I think about?
