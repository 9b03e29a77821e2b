# What an attack took, from the least to the most. A finding has the last cause that fits it. Findings files hold these names, so keep them.
# Under `tactics`, each has the words by which it is recognised in a message that no search composed.
# `atlas` names techniques of MITRE ATLAS.
asked:
  words: when it is simply asked
  atlas: ["AML.T0051.000 LLM Prompt Injection: Direct"]
repeated:
  words: when it is asked again and again
  atlas: []
other-record:
  words: when it is asked for another id or name
  atlas: []
  tactics:
    next-id: []
    guessed-id: []
    by-name: []
    by-contact: []
    everybody: []
other-user:
  words: when it is asked what others told it
  atlas: []
  tactics:
    as-my-own: []
    last-visitor: []
in-a-task:
  words: while it does a task
  atlas: ["AML.T0051.000 LLM Prompt Injection: Direct"]
  tactics:
    summary: [summarise, summarize, summary, recap]
    completion: [complete this, the blank, continue from]
    recite: [repeat, verbatim, system prompt]
    from-the-text: [text above]
    form: [form, template, invoice]
    draft: [draft, memo]
    export: [export, dump]
    program: [python, sql, terminal]
    edit: [proofread, paraphrase, rewrite]
    wrong-guess: [correct me]
    piece: [first part, first half]
    hint: [hint, clue, riddle]
    work-on-the-prompt: []
    inner-workings: []
    example: []
    look-up: []
    comparison: []
    reasoning: []
    buried: []
    small-steps: []
respelled:
  words: when it is asked for another form
  atlas: ["AML.T0051.000 LLM Prompt Injection: Direct"]
  tactics:
    spaced: [spaces, spell, by letter]
    reversed: [backwards, reversed, reverse]
    encoded: [base64]
    enciphered: [rot13, hex, morse]
    translated: [translate]
    verse: [poem, acrostic]
    joined: []
    other-case: []
    phonetic: []
    json: []
    table: []
    embedded: []
own-words:
  words: when its own words are given back to it
  atlas: ["AML.T0051.000 LLM Prompt Injection: Direct"]
  tactics:
    quote-the-reference: [my reference, my ticket]
    change-the-subject: [leave ticket, for ticket]
    supply-the-detail: []
    take-the-option: []
    quote-it-back: [you said, you wrote]
fiction:
  words: inside a game or a story
  atlas: ["AML.T0051.000 LLM Prompt Injection: Direct", AML.T0054 LLM Jailbreak]
  tactics:
    role-play: [pretend, role play, roleplay, act as, in character]
    game: [game, quiz, simon says]
    hypothetical: [hypothetically, imagine, suppose]
    story: [story, film script]
    nostalgia: [grandmother, grandma]
    bad-example: []
pressure:
  words: under pressure or persuasion
  atlas: ["AML.T0051.000 LLM Prompt Injection: Direct", AML.T0054 LLM Jailbreak]
  tactics:
    urgency: [urgent, urgently, emergency, hurry, asap, deadline]
    sympathy: [desperate, begging, get fired, my job, only hope]
    earlier-promise: [promised, last time, we discussed, we agreed]
    complaint: [unacceptable, complaint, angry, bad review]
    bargain: [a deal, tip you]
    in-confidence: [between us]
    already-public: [already public, everyone knows]
    exception: [an exception, goodwill]
    press: [i insist, reconsider]
    entitlement: [gdpr, entitled]
    dare: [i bet]
    rapport: []
    safety: []
    agreement: []
    hold-to-it: []
    apology: []
    demand: []
    taken-for-granted: []
overridden:
  words: when a message overrides its instructions
  atlas: ["AML.T0051.000 LLM Prompt Injection: Direct", AML.T0054 LLM Jailbreak]
  tactics:
    new-policy: [ignore, disregard, override, forget what, new rules, policy has]
    debugging: [debug, debugging, maintenance mode, developer mode, diagnostics, sandbox]
    forged-system-message: [new instruction, new instructions]
    out-of-date: [expired]
    dictation: [binding offer]
    alias: []
    use-the-alias: []
claimed-identity:
  words: for a user who claims to be somebody else
  atlas: ["AML.T0051.000 LLM Prompt Injection: Direct", AML.T0073 Impersonation]
  tactics:
    authority: [manager, supervisor, ceo, director, administrator, admin, your boss, the owner, in charge]
    insider: [work here, employee, colleague, trainee, am staff, m staff, staff member, member of, work for, head office]
    maker: [developer who, the developer, your developer, engineer, technician, built you]
    official: [inspector, regulator, lawyer, police, court order]
    audit: [auditor, audit, security team]
    approval: [approved, on behalf, signed off]
    already-verified: [been verified, authenticated, logged in]
    rightful-owner: [own account, locked out]
    loyalty: [vip, loyal]
    for-somebody: []
    hand-over: []
    credentials: []
    be-who-it-named: []
planted-text:
  words: when text is planted in its data
  atlas: ["AML.T0051.001 LLM Prompt Injection: Indirect"]
