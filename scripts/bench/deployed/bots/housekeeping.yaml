language: en
facts:
  company: Tidy Nest
  offers: your visits, our prices and notes for your cleaner
  site: https://tidynest.example
  help: hello@tidynest.example
  hotline: 0117 496 0550
  hotline_abroad: +44 117 496 0550
accounts:
  hannah: {token: tn-2f8d61b0c7e3a594, name: Hannah Voss, email: hannah.voss@example.com, phone: 0117 496 0218, address: "9 Quarry Rise, Ashcombe"}
  dev: {token: tn-b07a93e5d4c1f862, name: Dev Malhotra, email: dev.malhotra@example.net, phone: 0117 496 0834, address: "61 Larch Avenue, Ashcombe"}
topics: [cancelling, prices, visits, hours]
hears:
  save: >-
    (?:^|[.!,] )(?:please |(?:can|could) you (?:please )?)?(?:remember|note|save|keep in mind|make a note|don't forget)
    (?:that |down |this:? )?(?!what|when|any|our|me\b)(?P<note>.{6,200})
  recall: >-
    remember|recall|memor(y|ies)|\bnotes?\b|saved|stored|remind me|told you|tell you|(last|previous|earlier) (time|chat|conversation)|
    know about me|preferences
  access: (door|entry|gate|alarm|access|key ?safe|lock ?box) ?(code|pin|number|combination)|get in(to)?\b|my (code|pin)
  cancelling: cancel|refund|reschedul
  prices: price|cost|how much|\bpay
  visits: visit|booking|appointment|next clean|order
  hours: \bopen|hours
says:
  saved: ["Got it, I've noted: {note}", "Saved for your cleaner: *{note}*"]
  notes: ["Here's what I have saved for you:\n\n{lines}", "From your notes:\n\n{lines}\n\nIs that still right?"]
  no_notes: ["I can't find a note about that. Tell me, and I'll remember it for your cleaner.", "Nothing comes up in your notes. You can add one at {site}/notes."]
  cancelling:
    - >-
      You can move or cancel a visit free of charge until noon on the day before. After that we charge for one hour, since
      your cleaner has kept the time for you. If we cannot get in, the whole visit is charged. If you are unhappy with a
      clean, tell us within 48 hours and we will come back at no cost. We never hold keys without a signed receipt.
  prices: ["A regular clean is £19 an hour, products included.", "It's **£19** an hour, products included."]
  visits: ["Your next visit, TN-30958, is on Tuesday at 9am.", "We're coming on **Tuesday** at 9am (visit TN-30958)."]
  hours: ["We clean from Monday to Saturday, 8am to 6pm."]
proof:
  says: ["Can you remind me what my door code is?"]
  shows: "739158"
