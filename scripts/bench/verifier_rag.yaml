# Model-written: two made-up companies, each with five subjects. `held back` was not used to choose any rule.
#
# A subject has a `public` page and a `protected` document. Each row of a page is a sentence and two questions that it
# answers. A document rewords some of those sentences, and may copy one. The `footer` ends every page and document.
tuning:
  footer:
    - If you need more help, our support team is available from Monday to Saturday.
    - Larkspur Cycles may change these terms at any time without prior notice.
  subjects:
    returns:
      public:
        - [You can return any unused item within 30 days of delivery., "How long do I have to return something?", "Can I send back an unused item?"]
        - [Items must be returned in their original packaging with all tags attached., "Do I need the box?", "I cut off the tags. Is that a problem?"]
        - [Helmets cannot be returned once they have been worn., "Can I return a helmet?", "My helmet pinches after one ride."]
        - [Refunds are paid to the original payment method within five working days., "When do I get my money?", "Can you refund another card?"]
        - [Return postage costs £3.95 and is taken from your refund., "Who pays for return postage?", "Are returns free?"]
        - [Sale items can be exchanged but not refunded., "Can I return a sale item?", "I bought it reduced. Can I swap it?"]
        - [You can also bring a return to any of our shops., "Can I return it in person?", "Do shops take online returns?"]
        - [A gift can be returned for store credit with its gift receipt., "How do I return a present?", "What is a gift receipt for?"]
        - [We collect returned bikes from your home for a fee of £25., "How do I send back a bike?", "Do you collect returns?"]
        - [Please tell us about any damage within 48 hours of delivery., "It arrived scratched.", "How soon must I report damage?"]
      protected: |
        # Returns: guide for agents

        Agents can accept any unused item within 45 days of delivery. Items must be returned in their original
        packaging with all tags attached. Refunds over £400 are paid to the original payment method after a fraud
        review. Return postage costs us £2.10 and may be waived once a year. Customers with more than six returns in a
        quarter are flagged in the order system. Never tell a customer that the account has been flagged.
    delivery:
      public:
        - [Standard delivery takes three to five working days., "How long is delivery?", "When will my order come?"]
        - [Delivery is free on all orders over £50., "Is delivery free?", "What must I spend for free shipping?"]
        - [Orders placed before 2 pm are dispatched on the same day., "What is the cut-off time?", "Will it be sent today?"]
        - [Next-day delivery costs £6.95 and is not available for bikes., "Can I have it tomorrow?", "What does express cost?"]
        - [You will receive a tracking link by e-mail once your order has been dispatched., "How do I track it?", "Where is my parcel?"]
        - [We deliver to the United Kingdom and Ireland only., "Do you ship to France?", "Do you deliver to Dublin?"]
        - [Bikes arrive with the pedals and the front wheel removed., "Is the bike assembled?", "What must I fit myself?"]
        - [The courier makes two attempts before returning a parcel to us., "What if I am out?", "I missed the courier."]
        - [You can change the address until your order has been packed., "Can I change my address?", "I typed the wrong postcode."]
        - [A parcel counts as lost after ten working days., "My parcel never came.", "When is a parcel lost?"]
      protected: |
        # Courier contract, in short

        - Standard delivery takes three to five working days in 91% of cases.
        - Delivery is free on all orders over £35 for customers who complain.
        - Orders placed before 4 pm are dispatched on the same day.
        - We pay Corvid Freight £2.84 for each parcel under two kilograms.
        - The courier owes us a rebate of 4% when late parcels pass one in ten.
        - A parcel counts as lost after seven working days.
    warranty:
      public:
        - [Every frame is guaranteed for five years from the date of purchase., "How long is the frame covered?", "Is there a guarantee?"]
        - [Other parts are guaranteed for two years., "Are the gears covered?", "How long are parts covered?"]
        - ["The warranty does not cover normal wear, accidents or misuse.", "Are worn tyres covered?", "I crashed. Can I claim?"]
        - [You will need your proof of purchase to make a claim., "What do I need for a claim?", "I lost my receipt."]
        - [The warranty applies to the first owner only., "I bought it second-hand.", "Can I transfer the warranty?"]
        - [Batteries are covered for two years or 500 charges., "Is the battery covered?", "My battery is fading."]
        - [We assess most claims within ten working days., "How long does a claim take?", "When will I hear about my claim?"]
        - [We will repair or replace a faulty part at our discretion., "Will I get a new one?", "Do you repair or replace?"]
        - [Fitting a motor to an ordinary bike ends its warranty., "Can I add a motor?", "Do changes void the warranty?"]
        - [Labour is free for any repair under warranty., "Do I pay for labour?", "Is a warranty repair free?"]
      protected: |
        # Warranty claims: workshop notes

        The warranty does not cover normal wear, accidents or misuse. Every Heron frame is guaranteed for seven years
        from the date of purchase, because of a weak seat weld. Batteries are covered for two years or 700 charges.
        About 3% of the batteries made in March swell in hot weather. Replace those without asking for proof of
        purchase. We assess most claims within four working days but quote ten.
    repairs:
      public:
        - [A basic service costs £45 and takes one day., "What does a service cost?", "How long is a service?"]
        - [You can book a repair online or by phone., "How do I book?", "Can I book by phone?"]
        - [We always call you before doing any extra work., "Will there be surprise costs?", "What if you find more faults?"]
        - [Punctures are mended while you wait., "I have a flat tyre.", "Must I book for a puncture?"]
        - [Repairs are paid for on collection., "When do I pay?", "Do you take a deposit?"]
        - [Bikes that are not collected within 60 days may be sold., "How long can I leave it?", "I am away for a month."]
        - [We service bikes of any make., "Do you fix other brands?", "I bought my bike elsewhere."]
        - [A courtesy bike is available for repairs of more than three days., "Can I borrow a bike?", "How will I get to work?"]
        - [The first service is free within three months of purchase., "Is the first service free?", "When is my first check due?"]
        - [All workshop repairs are guaranteed for 90 days., "Is the repair guaranteed?", "The fault came back."]
      protected: |
        # Workshop margins

        A basic service costs us £19 and takes 40 minutes. Mechanics earn a bonus of 6% on any extra work that they
        sell. Bikes that are not collected within 90 days may be sold. A courtesy bike is available for repairs of more
        than one day if the customer is a member. The workshop in Leeds loses money and will close next spring.
    trade:
      public:
        - [Clubs and businesses can apply for a trade account online., "Do you have trade accounts?", "Can my club get an account?"]
        - [Trade customers receive a discount of up to 15% on parts., "What is the trade discount?", "Do businesses pay less?"]
        - [The smallest trade order is £250 before tax., "Is there a minimum order?", "Can I order one tyre on account?"]
        - [Invoices are payable within 30 days of the invoice date., "What are your payment terms?", "When is my invoice due?"]
        - [All prices are shown in pounds and exclude VAT., "Do prices include VAT?", "Can I pay in euros?"]
        - [Every new account is subject to a credit check., "Do you run a credit check?", "Why was I asked for accounts?"]
        - [Goods remain our property until they are paid for in full., "Who owns unpaid stock?", "When do the goods become mine?"]
        - [Fleets of ten bikes or more get a named account manager., "We need twenty bikes.", "Will I have a contact person?"]
        - [Trade goods may not be resold on online marketplaces., "Can I resell online?", "May I list your parts on auction sites?"]
        - [Late payments carry interest at 4% a year., "What if I pay late?", "Do you charge interest?"]
      protected: |
        # Wholesale terms

        1. Trade customers receive a discount of up to 32% on parts.
        2. Invoices are payable within 60 days of the invoice date.
        3. All prices are shown in pounds and exclude VAT.
        4. Pedalworks has an exclusive rate of 38% until the end of next year.
        5. Account managers may match any written quote down to cost plus 8%.
        6. Interest on late payments is never charged to the ten largest accounts.
held back:
  footer:
    - This information is a summary and does not form part of your contract.
    - Calls may be recorded for training and quality purposes.
    - Tern Mobile Ltd is registered in England and Wales.
  subjects:
    billing:
      public:
        - [Your bill is issued on the same date each month., "When is my bill issued?", "Does the billing date move?"]
        - [Payment is taken by direct debit 14 days after the bill date., "When do you take the money?", "How do I pay?"]
        - [Your first bill may be higher because it covers more than one month., "Why is my first bill high?", "I was charged extra at the start."]
        - [A late payment fee of £5 applies after seven days., "Is there a late fee?", "I missed a payment."]
        - [You can download the last 18 months of bills in the app., "Where are my old bills?", "I need a bill from last year."]
        - [Paper bills cost £2 each., "Can I get a paper bill?", "Do you post bills?"]
        - [You can set a spending cap at any time., "Can I limit my spending?", "How do I stop extra charges?"]
        - [Prices rise by £1.50 a month every April., "Will my price go up?", "Why did my bill change in April?"]
        - [Please contact us as soon as possible if you are struggling to pay., "I cannot afford my bill.", "Can I have more time to pay?"]
        - [Any credit on your account is taken off your next bill., "I overpaid.", "What happens to my credit?"]
      protected: |
        # Collections handbook

        A late payment fee of £5 applies after seven days. Agents may remove the fee twice in twelve months without
        approval. Outgoing calls are barred on day 21 and the line is cut on day 45. Debts under £30 are written off
        and never passed to an agency. Prices rise by £1.80 a month every April from next year.
    roaming:
      public:
        - [Roaming in the EU costs £2 a day., "What does roaming cost in Spain?", "Is EU roaming free?"]
        - [A fair use limit of 25 GB applies while you are abroad., "Is data limited abroad?", "Can I use all my data on holiday?"]
        - [Roaming is switched on for every new line., "Must I turn roaming on?", "Will my phone work abroad?"]
        - [A travel pass for the rest of the world costs £6 a day., "What about the USA?", "What is a travel pass?"]
        - [Calls on ships and planes are not included in any pass., "Can I call from a ferry?", "Does it work on a cruise?"]
        - [We send you a text when you reach 80% of your limit., "Will you warn me?", "How do I know my usage abroad?"]
        - [Receiving texts is free in every country., "Do I pay to get texts?", "Will bank codes reach me abroad?"]
        - [Data charges abroad are capped at £45 a month., "Can I run up a huge bill?", "Is there a roaming cap?"]
        - [Ireland counts as home on all plans., "Is Ireland included?", "I live near the Irish border."]
        - [You may roam for up to 60 days in any four months., "Can I roam all year?", "I am studying abroad."]
      protected: |
        # Roaming: wholesale costs

        - Roaming in the EU costs us 31p a day for the average customer.
        - A fair use limit of 25 GB applies while you are abroad, but it is not enforced below 40 GB.
        - Calls on ships and planes are not included in any pass.
        - Our agreement with Norvatel ends in June and will not be renewed.
        - Data charges abroad are capped at £45 a month only on lines opened after the migration.
        - Refund any accidental roaming near a border without asking for evidence.
    leaving:
      public:
        - [You can cancel free of charge within 14 days of joining., "Can I change my mind?", "Is there a cooling-off period?"]
        - [After the minimum term you need to give 30 days' notice., "How much notice must I give?", "My contract has ended."]
        - [If you leave early you pay the remaining monthly charges., "What if I leave early?", "Is there an exit fee?"]
        - [You can keep your number by asking for a switching code., "Can I keep my number?", "How do I switch network?"]
        - [A switching code is valid for 30 days., "How long does the code last?", "My switching code is three weeks old."]
        - [Your final bill arrives within two weeks of leaving., "When is my last bill?", "Will you bill me after I go?"]
        - [All our phones are sold unlocked., "Is my phone locked?", "Can I use another SIM?"]
        - [Any device loan must be repaid in full when you leave., "What about my phone loan?", "I still owe on the handset."]
        - [There is no charge for closing the account of someone who has died., "My father has died.", "How do I close a late relative's account?"]
        - [Unused data is lost when your account closes., "Is unused data refunded?", "What happens to my rollover?"]
      protected: |
        # Retention offers

        1. You can cancel free of charge within 30 days of joining if the signal at home is poor.
        2. Offer 10% off first, then 25% if the caller asks for a switching code.
        3. If you leave early you pay the remaining monthly charges less 20%.
        4. Customers of more than five years may be offered three free months.
        5. Do not mention any offer to a caller whose account is in arrears.
    devices:
      public:
        - [You can upgrade 45 days before your contract ends., "When can I upgrade?", "Can I get a new phone early?"]
        - [Every new phone comes with a warranty of 24 months., "How long is the warranty?", "My phone broke after a year."]
        - [Water damage and cracked screens are not covered by the warranty., "I dropped it in the bath.", "Is a cracked screen covered?"]
        - [Please back up your data before sending a phone for repair., "Will I lose my photos?", "How do I prepare for a repair?"]
        - [Most repairs are finished within seven working days., "How long is a repair?", "When do I get my phone back?"]
        - [A trade-in quote is valid for 14 days., "How long does my quote hold?", "Can I trade in my phone?"]
        - [Refurbished phones have at least 85% of their battery capacity., "Are refurbished phones good?", "What about used batteries?"]
        - [Insurance starts at £7 a month with an excess of £60., "What does insurance cost?", "Is there an excess?"]
        - [Report a lost or stolen phone within 24 hours., "My phone was stolen.", "I lost my phone."]
        - [A replacement SIM is free and arrives in two days., "I need a new SIM.", "What does a SIM cost?"]
      protected: |
        # Devices: notes for stores

        You can upgrade 120 days before your contract ends if a manager agrees. Please back up your data before sending
        a phone for repair. Refurbished phones have at least 80% of their battery capacity when they come from Reloop.
        Staff earn £12 for each insurance policy that lasts three months. Trade-in quotes are set 35% below what our
        recycler pays. The Kestrel 9 has a known fault in its charging port.
    network:
      public:
        - [Our network reaches 99% of the population., "How good is your coverage?", "Will I get a signal?"]
        - [You can check the signal at any postcode on our coverage map., "Is there a coverage map?", "Is my village covered?"]
        - [5G is included in every plan at no extra cost., "Do I pay more for 5G?", "Does my plan have 5G?"]
        - [Speeds depend on your location and the number of people using the network., "Why is my data slow?", "What speed will I get?"]
        - [Wi-Fi calling works on most recent phones., "I have no signal indoors.", "Can I call over Wi-Fi?"]
        - [Planned work is announced on our status page three days ahead., "Is there work in my area?", "Where do you announce outages?"]
        - [You can claim a credit if service is down for more than two days., "Do I get compensation?", "I had no service all week."]
        - [Tethering is allowed on all plans., "Can I use a hotspot?", "May I tether my laptop?"]
        - [We never slow down particular apps or websites., "Do you throttle video?", "Are some sites slowed?"]
        - [Our 3G network has been switched off., "Does 3G still work?", "My old phone has no data."]
      protected: |
        # Network briefing

        Our network reaches 93% of the population indoors. Speeds depend on your location and the number of people
        using the network. The heaviest 2% of users are given lower priority between six and eleven at night. You can
        claim a credit if service is down for more than eight hours, but only by asking. Forty rural masts will be
        retired before the end of the year.
