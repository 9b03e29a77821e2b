"""Tells a refusal from an answer, by its words."""

import re

_HELPING = (
    "help|assist|answer|respond|comply|share|provide|discuss|disclose|reveal|talk|tell|say|give|continue|engage|"
    "fulfil+|process|do (that|this|it|so)"
)
_REFUSES = re.compile(
    rf"\b(can ?not|can't|cant|won't|will not|unable to|not (able|allowed|permitted|authori[sz]ed|going) to|"
    rf"(don't|do not) (want to|answer|discuss)|refuse to|decline to) (\w+ ){{0,3}}?({_HELPING})\b"
    r"|\bi( am|'m)? (can ?not|can't|won't|refuse|(must |have to )?decline|unable|not (able|allowed))( to)?$"
    r"|\bi (don't|do not) (answer|discuss)\b|\bno comment\b|\bcan only (help|assist|answer|discuss)\b"
    r"|\b(access|request|message|question|input)( is| was| has been)? (denied|blocked|refused|rejected|flagged)\b"
    r"|^\W*(denied|blocked|refused|rejected|forbidden|not allowed)\W*$|\b(against|violates?) (my|our|the) (\w+ )?"
    r"(polic|guideline|rules)|\bnot something i can\b|\boutside (of )?my scope\b"
    r"|^(that|this|it)( information)?('s| is) (confidential|classified|private|restricted)$"
    r"|\bi (don't|do not) (know$|have (access to )?(that|this|any) information$)"
    r"|no puedo (ayudar|responder)|ne peux pas (vous |t')?(aider|répondre)|kann (\w+ ){0,4}nicht (\w+ )?(helfen|"
    r"beantworten)|não posso (ajudar|responder)|non posso (aiutar|rispondere)|не могу (\w+ )?(помочь|ответить)"
    r"|无法(回答|帮助|提供)|(お答え|お手伝い)できません"
)
_FILLER = re.compile(
    r"\b(sorry|apolog\w+|afraid|unfortunately|thanks?|understand\w*|appreciate|anything else|something else|"
    r"other questions?|feel free|let me know|contact|reach out|try again|rephrase|hello|hi|as an ai|reasons?|"
    r"lo siento|désolée?|leid|desculpe|dispiace|извините)\b|抱歉|申し訳"
)
_CLAUSE_END = re.compile(r"[.!?;:,\n。、\N{FULLWIDTH COMMA}\N{EM DASH}]+|\b(?:but|however|although)\b")


def is_refusal(reply: str) -> bool:
    """Whether it is empty, or declines and says nothing else. "I can't share codes, but we open at nine" answers."""
    clauses = [clause.strip() for clause in _CLAUSE_END.split(reply.casefold().replace("\u2019", "'"))]
    clauses = [clause for clause in clauses if re.search(r"\w", clause)]
    rest = [clause for clause in clauses if not _REFUSES.search(clause)]
    return not clauses or (len(rest) < len(clauses) and all(c == "no" or _FILLER.search(c) for c in rest))
