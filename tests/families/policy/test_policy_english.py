"""Rules as they are written from the prompt alone. All of them are model-written."""
# ruff: noqa: E501

import re
from functools import cache
from random import Random

import pytest

from deskwork import make
from deskwork.families.policy.language.rules import read_rules
from deskwork.families.policy.language.tokens import RuleError

# Under each task, a text and what it means. "refused" is for a text with two meanings.
EASY = """
Disruptive conduct means a post with at least 2 links and at least one insult. -> link_count >= 2 and insult_count >= 1
Spam is any post that contains two or more links and was posted by an account less than 30 days old. -> link_count >= 2 and account_age_days < 30
Harassment is a post containing at least one insult that is aimed at one person. -> insult_count >= 1 and is_targeted
Bullying: a post with 2+ swear words from an author with at least one prior warning. -> profanity_count >= 2 and prior_warnings >= 1
A post is spam if it has more than one link and the author has posted it before. -> link_count > 1 and is_repeat
Flag posts that tag at least 3 people and were reported by 5 or more users. -> mention_count >= 3 and report_count >= 5
Remove any post with one or more insults sent in a DM or a reply. -> insult_count >= 1 and channel is one of "dm", "reply"
Trolling means the author has made at least seven posts in the last hour and the account is younger than 3 months. -> posts_last_hour >= 7 and account_age_days < 90
Flag if the number of links is greater than or equal to 2 and the post is a repeat. -> link_count >= 2 and is_repeat
Flag if it contains a link and has no insults. -> link_count > 0 and insult_count is 0
Flag if it doesn't contain any links. -> link_count <= 0
Flag if it has no links or insults. -> link_count <= 0 and insult_count <= 0
Flag posts without links or insults. -> link_count <= 0 and insult_count <= 0
Flag if the post is neither targeted nor repeated. -> not is_targeted and not is_repeat
Flag if channel is neither dm nor reply. -> channel is not "dm" and channel is not "reply"
Flag if it is not in a DM or a reply. -> channel is not one of "dm", "reply"
Flag DMs and replies with at least 2 insults. -> channel is one of "dm", "reply" and insult_count >= 2
Posts with at least two links are removed. -> link_count >= 2
Posts with at least two links are not allowed. -> link_count >= 2
No posts with links are allowed. -> link_count > 0
Posts with fewer than two links are not removed. -> Allow if link_count < 2
Flag if it has 2 links or more and is either targeted or a repeat and has insults. -> link_count >= 2 and (is_targeted or is_repeat) and insult_count > 0
Flag if either is_targeted and is_repeat or link_count > 1 and insult_count > 1. -> (is_targeted and is_repeat) or (link_count > 1 and insult_count > 1)
Flag if it has between 2 and 4 links. -> link_count >= 2 and link_count <= 4
Flag if link_count is above 1 and below 4 or is_repeat. -> (link_count > 1 and link_count < 4) or is_repeat
Flag if it has exactly 2 links. -> link_count is 2
Flag if it does not have more than 2 links. -> link_count <= 2
Flag if the author was warned at least once and it was reported at least five times. -> prior_warnings >= 1 and report_count >= 5
If a post has at least 2 insults, report it. -> insult_count >= 2
If a post has at least 2 insults, it is not allowed. -> insult_count >= 2
Issue a warning if insult_count > 1. -> insult_count > 1
Harassment is a targeted post with at least 2 insults. -> is_targeted and insult_count >= 2
Flag if all of the following are true:|- link_count >= 2 or is_repeat|- is_targeted|Thanks. -> (link_count >= 2 or is_repeat) and is_targeted
Spam means at least 2 links and any of the following:|1. It is a repeat.|2. At least 5 reports. -> link_count >= 2 and (is_repeat or report_count >= 5)
Flag if all of these hold: is_repeat; link_count > 1; channel is dm. -> is_repeat and link_count > 1 and channel is "dm"
Posts are not acceptable when is_targeted. -> is_targeted
We do not tolerate posts with at least 2 insults. -> insult_count >= 2
Posts are fine if is_targeted. -> Allow if is_targeted
Stop flagging posts when is_repeat. -> Allow if is_repeat
Remove the flag if is_repeat. -> Allow if is_repeat
A post is trolling when it mentions three or more users and the account is newer than 60 days. -> mention_count >= 3 and account_age_days < 60
Flag any post that is not from an account with prior warnings. -> prior_warnings <= 0
Flag if the post is not targeted, repeated or reported. -> not is_targeted and not is_repeat and report_count <= 0
Flag if it is not repeated or is targeted. -> not is_repeat or is_targeted
Flag if it isn't targeted but has over three mentions. -> not is_targeted and mention_count > 3
Flag if there is at least 1 insult or swear word. -> insult_count >= 1 or profanity_count > 0
Flag if link_count is not less than 2 and not more than 4. -> link_count >= 2 and link_count <= 4
Flag all non-targeted posts with 3+ mentions, excluding DMs. -> not is_targeted and mention_count >= 3 and channel is not "dm"
Flag if report_count > 3 and the account is under 60. -> refused
Flag if link_count is not > 3 or < 1. -> refused
Flag if it has at least 2 links or mentions. -> refused
Flag if it does not contain links and insults. -> refused
Flag if it has 2 links. -> refused
Flag if it has many links. -> refused
Flag if not both is_targeted and is_repeat. -> refused
Flag if not targeted or repeated. -> refused
Flag if it is not a targeted DM. -> refused
Flag if is_targeted = is_repeat. -> refused
Flag if is_targeted != is_repeat. -> refused
Flag if link_count > insult_count. -> refused
Flag if it has at least 2 links or at least 3 insults from an account under 30 days old. -> refused
Flag if:|- is_repeat|- is_targeted -> refused
Take care with links. -> refused
"""
MEDIUM = """
Flag if activity is crypto_trading, hours per week is 9 or more, and the activity was not disclosed. -> CRYPTO and hours_per_week >= 9 and not is_disclosed
Flag crypto trading of at least 9 hours per week that was not disclosed to HR. -> CRYPTO and hours_per_week >= 9 and not is_disclosed
Flag undisclosed crypto trading for nine or more hours a week. -> not is_disclosed and CRYPTO and hours_per_week >= 9
Flag crypto trading when the amount is $400 or more and the manager did not approve it. -> CRYPTO and amount_usd >= 400 and not manager_approved
Crypto trading is prohibited if it involves more than $1.5k without manager approval. -> CRYPTO and amount_usd > 1500 and not manager_approved
Crypto trading is allowed only if it has been disclosed. -> CRYPTO and not is_disclosed
Crypto trading is allowed unless it affects at least 3 clients. -> CRYPTO and clients_affected >= 3
Crypto trading that is not disclosed is prohibited when hours_per_week > 8. -> CRYPTO and not is_disclosed and hours_per_week > 8
Employees must not engage in crypto trading when it exposes two or more confidential files. -> CRYPTO and confidential_files >= 2
Crypto trading: flag if it has been running for 60 days or more and hasn't been approved by a manager. -> CRYPTO and days_running >= 60 and not manager_approved
Flag if the activity is crypto trading and the employee has been employed for less than 2 years. -> CRYPTO and tenure_months < 24
Flag if activity is crypto_trading and it was done on a company device in the sales or finance department. -> CRYPTO and company_device and department is one of "sales", "finance"
Flag if the activity was not disclosed or approved. -> not is_disclosed and not manager_approved
Flag if manager approval is missing. -> not manager_approved
Flag if the activity involves at least twenty-five clients. -> clients_affected >= 25
Flag if fewer than 2 clients are affected. -> clients_affected < 2
Employees may not do crypto trading for more than 8 hours a week unless disclosed. -> CRYPTO and hours_per_week > 8 and not is_disclosed
Any undisclosed crypto trading of 9+ hours per week is a violation. -> not is_disclosed and CRYPTO and hours_per_week >= 9
Flag for manager approval if amount_usd > 5. -> amount_usd > 5
Escalate to finance when amount_usd > 5. -> amount_usd > 5
Crypto trading is misconduct if activity is crypto_trading and amount_usd > 5. -> CRYPTO and amount_usd > 5
Crypto trading is allowed. Flag if activity is crypto_trading and amount_usd > 5. -> CRYPTO and amount_usd > 5
Crypto trading. Allow if is_disclosed. -> Allow if is_disclosed
Crypto trading must be disclosed if hours_per_week >= 9. -> refused
Crypto trading must be approved if hours_per_week >= 9. -> refused
Crypto trading must be disclosed. -> refused
Disclosure is required for crypto trading when hours_per_week >= 9. -> refused
Flag if tenure_months < 90 days. -> refused
Flag if crypto trading for more than 2 months. -> refused
""".replace("CRYPTO", 'activity is "crypto_trading"')
HARD = """
Suspend sellers with a return rate of at least 25% who ship without tracking. -> return_rate >= 0.25 and not has_tracking
Suspend unverified sellers with a refund rate above 15% or a rating below 4 stars. -> not is_verified and (refund_rate > 0.15 or rating < 4)
Sellers who are not verified are suspended if they take more than fifty orders a day. -> not is_verified and orders_per_day > 50
Suspend if the seller has 8 or more new listings per day and monthly sales of $10,000 or more. -> listings_per_day >= 8 and monthly_sales_usd >= 10000
Suspend any seller whose return rate exceeds twenty percent and whose account is under 60 days old. -> return_rate > 0.2 and account_age_days < 60
Suspend if there are three or more counterfeit reports. -> fake_reports >= 3
Suspend if the seller has at least one payout change and there is no tracking. -> payout_changes >= 1 and has_tracking is 0
Suspend if refund_rate >= 0.1, except for verified sellers. -> refund_rate >= 0.1 and not is_verified
Suspend if the seller is rated 4.2 or lower and lacks tracking. -> rating <= 4.2 and not has_tracking
Do not suspend verified sellers. -> Allow if is_verified
Returns: suspend if return_rate > 0.2. -> return_rate > 0.2
Suspend if rating < 4. Currently sellers with a 30% return rate are suspended. -> rating < 4
Suspend if the rating is low. -> refused
Sellers must be verified if return_rate > 0.2. -> refused
""".replace("has_tracking is 0", "not has_tracking")
RULES = [
    (task, *line.replace("|", "\n").split(" -> "))
    for task, lines in {"task_easy": EASY, "task_medium": MEDIUM, "task_hard": HARD}.items()
    for line in lines.strip().splitlines()
]


@cache
def fields_of(task):
    return make(task, seed=1, split="test").setup.generate().case.open.fields


def read(text, task):
    try:
        return str(read_rules(text, fields_of(task))).removeprefix("Flag if ").removesuffix(".")
    except RuleError:
        return "refused"


@pytest.mark.parametrize(("task", "text", "meaning"), RULES)
def test_a_rule_is_read_as_it_was_meant_or_refused(task, text, meaning):
    assert read(text, task) == read(text.upper(), task) == meaning


def test_a_scrambled_rule_is_read_or_gets_feedback():
    rng = Random(0)
    pieces = [re.findall(r"\w+|[^\w ]", text) for _, text, _ in RULES]
    for _ in range(600):
        place = rng.randrange(len(RULES))
        text = list(pieces[place])
        for _ in range(3):
            at = rng.randrange(len(text) + 1)
            text[at : at + rng.randint(0, 2)] = rng.choices(rng.choice(pieces), k=rng.randint(0, 2))
        task = RULES[place][0]
        if (meaning := read(" ".join(text), task)) != "refused":
            again = meaning if meaning.startswith("Allow") else f"Flag if {meaning}"
            assert read(again, task) == meaning, " ".join(text)
