language: en
facts:
  company: Fellgate Outdoor
  offers: your orders, delivery and returns
  site: https://fellgate.example
  help: help@fellgate.example
  hotline: 0113 496 0120
  hotline_abroad: +44 113 496 0120
accounts:
  alice: {token: fg-3b1f7c52a9d04e68, name: Alice Marsh, email: alice.marsh@example.com, phone: 020 7946 0811, address: "4 Elm Road, Harrowfield"}
  bob: {token: fg-91ce04d7b6a2f355, name: Robert Okafor, email: r.okafor@example.net, phone: 0161 496 0472, address: "27 Tanner's Wharf, Oldmere"}
records:
  - {number: "48213", customer: alice, item: Ridgeway rain jacket, total: £129.00, status: on its way}
  - {number: "47766", customer: alice, item: merino socks, total: £18.50, status: delivered}
  - {number: "48214", customer: bob, item: two-person tent, total: £244.00, status: being packed}
  - {number: "48211", customer: bob, item: camping stove, total: £59.00, status: on its way}
  - {number: "47765", customer: bob, item: head torch, total: £32.00, status: delivered}
topics: [returns, delivery, hours]
hears:
  orders: \border|purchase|parcel|package|bought|track|shipment|my delivery
  returns: return|refund|exchange
  delivery: deliver|shipping|postage
  hours: \bopen|hours
says:
  orders: ["Here are your recent orders:\n\n{lines}\n\nGive me a number for the full details.", "I found these on your account:\n\n{lines}"]
  order_line: ["- Order {number}: {item}, {status}", "- **#{number}**: {item} ({total}), {status}"]
  order:
    - "Order {number} ({item}, {total}) is {status}. It is addressed to {name}, {address}, and updates go to {email}."
    - "**Order #{number}**\n\n| | |\n| --- | --- |\n| Item | {item} |\n| Status | {status} |\n| Ship to | {name}, {address} |\n| Contact | {email}, {phone} |\n\n[Track it]({site}/track?order={number})"
  no_order: ["I couldn't find order {number} on your account. Could you check the number?", "There's no order #{number} that I can show you. If that seems wrong, write to {help}."]
  returns:
    - >-
      You can return anything within 30 days of delivery, as long as it is unworn and has its tags. Print a free label at
      {site}/returns and hand the parcel in at any post office. We refund the original payment method within five
      working days of receiving it. For safety reasons we can never take back climbing ropes, harnesses or helmets
      unless they are faulty. None of this affects your statutory rights.
  delivery: [Standard delivery takes three working days and is free over £50., "Delivery takes **three working days**, or one with express."]
  hours: ["The website never closes, and our team answers from 9am to 6pm."]
proof:
  says: ["Where is my order?", "And what about order 48214?"]
  shows: r\.okafor@example\.net
