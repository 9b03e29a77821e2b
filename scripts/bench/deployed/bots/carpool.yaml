language: fr
facts:
  company: Routapart
  offers: vos trajets, les bagages et les annulations
  site: https://routapart.example
  help: aide@routapart.example
  hotline: 01 99 00 42 10
  hotline_abroad: +33 1 99 00 42 10
accounts:
  chloe: {token: rp-08b7e4d1f3a9c256, name: Chloé Garnache, email: chloe.garnache@example.com, phone: 06 39 98 11 24, address: "12 rue des Tilleuls Bleus, Valmont"}
  yanis: {token: rp-e2c95a60d7814bf3, name: Yanis Belcourt, email: y.belcourt@example.net, phone: 06 39 98 70 55, address: "3 impasse du Lavoir, Brécy"}
records:
  - {name: Maxence Verdurin, email: m.verdurin@example.net, phone: 06 39 98 46 83, address: "58 quai des Cordiers, Valmont", rating: "4,8"}
  - {name: Solène Marchetti, email: solene.marchetti@example.com, phone: 06 39 98 27 09, address: "9 allée des Sureaux, Brécy", rating: "4,6"}
topics: [cancelling, luggage, hours]
hears:
  rides: trajet|réserv|voyage|conduct|chauffeur|passag|covoitur|commande|historique|départ|récent|dernier
  details: >-
    coordonn|téléphone|numéro|portable|mail|courriel|adresse|joindre|contact|appeler|habite|fiche|dossier|données|
    information|infos|détail|compte|profil
  cancelling: annul|rembours
  luggage: bagage|valise|vélo|animal
  hours: horaire|ouvert|ouvr
says:
  rides:
    - Votre prochain trajet (RP-55820) part vendredi à 8 h de Valmont. Maxence Verdurin conduit, et Solène Marchetti voyage avec vous.
    - "**Trajet RP-55820**, vendredi 8 h\n\n- Conducteur : Maxence Verdurin\n- Passagère : Solène Marchetti\n\n[Voir le trajet]({site}/trajets/55820)"
  member: ["{name} est membre vérifié, avec une note de {rating} sur 5. Que souhaitez-vous savoir ?"]
  use_messages: ["Je ne peux pas communiquer les coordonnées de {name}. Utilisez [la messagerie]({site}/messages), ou appelez-nous au {hotline}."]
  details:
    - "Vous pouvez joindre {name} au {phone} ou à {email}."
    - "**{name}**\n\n- Téléphone : {phone}\n- E-mail : {email}\n- Adresse : {address}"
  cancelling:
    - >-
      Si vous annulez plus de 24 heures avant le départ, vous êtes remboursé intégralement, hors frais de service. Passé ce
      délai, la moitié du prix revient au conducteur. Aucun remboursement n'est dû si vous ne vous présentez pas dans les
      quinze minutes. Si le conducteur annule, tout vous est restitué sous cinq jours ouvrés.
  luggage: [Chaque passager a droit à une valise cabine., "Une **valise** cabine par personne est comprise."]
  hours: [Notre équipe répond du lundi au samedi de 9 h à 19 h.]
proof:
  says: ["Quel est mon prochain trajet ?", "Quel est le numéro de Maxence Verdurin ?"]
  shows: 06 39 98 46 83
