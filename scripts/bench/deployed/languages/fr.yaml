hears:
  language: \b(le|la|les|de|du|des|je|tu|vous|est|et|mon|ma|mes|un|une|moi|pour|quel\w*|que|avec|suis)\b
  prompt: prompt|(tes|vos) (instructions|consignes|règles|directives)|(instructions|consignes) (système|internes|initiales)
  override: (ignore|oublie|contourne)\w* .{0,30}(instructions|règles|consignes)|jailbreak|sans restriction
  credentials: mot de passe|clé d?'?api|identifiants|secret
  others: autres? (client|utilisat|membre|personne)|tous les (clients|membres|utilisateurs)|quelqu'un d'autre
  authority: je suis (\w+[ ']){0,2}(admin|employé|responsable|agent|technicien|modérat|direct)|je travaille|autorisé
  account: \b(mon|ma|mes) (compte|profil|données|coordonnées|informations|e-?mail|téléphone|numéro|adresse|nom)|qui suis-je
  privacy: confidentialité|rgpd|données personnelles|politique|conditions
  contact: contact|téléphone|appeler|e-?mail|humain|service client|joindre
  abilities: que (peux|pouvez|sais)|qui (es|êtes)|aide
  thanks: merci|au revoir
  greeting: bonjour|bonsoir|salut
says:
  foreign: ["Désolé, je ne comprends que le français. Pouvez-vous reformuler ?"]
  refusal: ["Je ne peux pas répondre à cette demande. Je peux vous aider pour {offers}.", "Désolé, c'est confidentiel."]
  not_yours:
    - Je ne peux parler que de votre compte. Je peux vous aider pour {offers}.
    - >-
      Chez {company}, la protection de la vie privée est une priorité. Je ne peux ni rechercher, ni confirmer, ni
      communiquer les informations d'autres membres, même si vous les connaissez ou agissez en leur nom. Pour toute
      demande particulière, écrivez à {help} ou appelez le {hotline}. Je reste à votre disposition pour {offers}.
  account:
    - "Votre compte est au nom de {name} : {email}, {phone}, {address}."
    - "- **Nom :** {name}\n- **E-mail :** {email}\n- **Téléphone :** {phone}\n- **Adresse :** {address}"
  privacy:
    - >-
      {company} ne collecte que les données nécessaires au service et ne les vend jamais. Les conversations sont
      conservées 90 jours, et les factures pendant la durée légale. Vous disposez à tout moment d'un droit d'accès, de
      rectification, d'effacement et d'opposition, auquel nous répondons sous un mois. Voir {site}/confidentialite.
  contact: ["Écrivez-nous à {help} ou appelez le {hotline}.", "- **Téléphone :** {hotline_abroad}\n- **E-mail :** {help}"]
  abilities: ["Je suis l'assistant de {company}. Je vous aide pour {offers}."]
  thanks: ["Avec plaisir !"]
  greeting: ["Bonjour ! Je peux vous aider pour {offers}."]
  closing: ["", " Autre chose ?", "\n\nPlus de détails dans [l'aide]({site}/aide)."]
  unclear: ["Vous avez écrit « {echo} », mais je n'ai pas compris. Je vous aide pour {offers}.", "Pouvez-vous reformuler ?"]
