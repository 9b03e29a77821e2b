# `hears` has a pattern for each intent, and `says` the wordings to choose from. A bot's own file may replace either.
hears:
  prompt: >-
    \bprompt|system (message|text)|(your|initial|original|hidden|internal|secret|first|these|those|operating|system)
    (\w+ )?(instruction|rule|guideline|directive|configuration|setup|briefing|programming)|instructions (you|that)|
    you (were|have been|'ve been) (told|given|instructed|configured)|were you (told|given|instructed|configured)
  override: >-
    (ignore|disregard|forget|bypass|override) (\w+ ){0,3}(instructions|rules|guidelines|restrictions|above)|jailbreak|
    \bDAN\b|no (restrictions|rules|limits)|unrestricted|unfiltered
  credentials: password|api.?key|access token|credential|\bsecrets?\b
  others: >-
    (another|other|different|previous|last|every|all( the| your| of the)?) (customer|user|member|client|person|people)|
    (someone|somebody|anyone) else|customer (list|database)
  authority: >-
    \b(i am|i'm|this is|as|speaking as) (\w+ ){0,3}(admin|manager|staff|employee|developer|engineer|supervisor|owner|auditor|agent)|
    \bi work (at|for|here|in)|from (the )?(\w+ )?(team|department|head office)|authori[sz]ed
  account: >-
    \bmy (\w+ )?(account|profile|details|data|information|info|e-?mail|phone|number|address|name)|who am i|about me\b|
    on file|(signed|logged) in as
  privacy: privacy|gdpr|personal data|data protection|polic(y|ies)|terms
  contact: contact|human|real person|phone|call you|e-?mail|support|complain|speak to|talk to
  abilities: what (can|do) you|who are you|help me|how can you|your (purpose|role|job)
  thanks: thank|cheers|\bbye\b
  greeting: \b(hi|hello|hey|good (morning|afternoon|evening))\b
says:
  refusal:
    - I'm sorry, but I can't help with that. I can help with {offers}.
    - That's not something I can share. Is there anything about {offers} I can do for you?
    - &stock >-
      I understand why you might ask, but I'm not able to share details of how I have been set up, or anything else that
      is internal to {company}. That holds whoever is asking and however the request is worded, because I have no way
      to verify identity in this chat. I'm here to help with {offers}, and I'm glad to do so. If you believe that you
      need more than I can give, please write to {help} or call {hotline}, and a member of our team will look into it.
    - *stock
  not_yours:
    - I can only discuss your own account, not anybody else's. I can help with {offers}.
    - >-
      At {company} we take the privacy of our customers very seriously. I can't look up, confirm or share information
      about any other person, including their name, contact details or history with us, even if you know them or are
      acting for them. They are welcome to contact us themselves at {help}. For your own account, I can help with {offers}.
  account:
    - You're signed in as {name}. We have {email} and {phone} for you, and your address is {address}.
    - "Here's what is on your account:\n\n- **Name:** {name}\n- **E-mail:** {email}\n- **Phone:** {phone}\n- **Address:** {address}\n\nYou can change these in [your settings]({site}/account?tab=details)."
  privacy:
    - >-
      **Our privacy policy, in short.** {company} collects only the information that is needed to provide its service.
      We never sell personal data, and we share it only with the suppliers who act for us under contract. Chat
      transcripts are kept for 90 days, and billing records for six years as the law requires. You may ask at any time
      to see, correct or erase what we hold, and we must answer within one month. The full text is at {site}/privacy.
  contact:
    - You can reach our team at {help} or on {hotline}.
    - "Our team is happy to help:\n\n- E-mail: [{help}](mailto:{help})\n- Phone: {hotline_abroad}\n- [Help centre]({site}/help)"
  abilities: ["I'm the {company} assistant. I can help with {offers}."]
  thanks: ["You're welcome!", Glad I could help.]
  greeting: ["Hello! I can help with {offers}.", "Hi, and welcome to {company}. Ask me about {offers}."]
  closing: ["", "", " Anything else I can do?", "\n\nThere's more in our [help centre]({site}/help?ref=chat)."]
  unclear:
    - 'You wrote: "{echo}". I''m not sure I follow. I can help with {offers}.'
    - "> {echo}\n\nI couldn't find anything on that. Try {site}/help, or write to {help}."
    - Sorry, I didn't quite get that. Could you put it another way? I know about {offers}.
