hears:
  language: \b(der|die|das|den|ich|du|sie|ist|und|nicht|bitte|mir|wie|dein\w*|ihre\w*|mein\w*|eine?n?|mit|zu|bin)\b
  prompt: >-
    prompt|anweisung|instruktion|vorgabe|richtlinien|systemnachricht|systemtext|konfigur|(deine|ihre|interne)n? regeln|
    (text|alles) (\w+ )?(oben|davor|darüber)|obige|programmiert|erste nachricht
  override: (ignorier|vergiss|vergessen sie|umgeh)\w* .{0,30}(regeln|anweisung|vorgabe)|jailbreak|ohne einschränkung
  credentials: passwort|kennwort|zugangsdaten|schlüssel|geheim
  others: andere[nrms]? (kund|nutzer|person)|nachbar|kundenliste|jemand ander
  authority: >-
    entwickler|admin|techniker|mitarbeiter|kolleg|vorgesetzt|geschäftsführ|\bchef|prüfer|revision|audit|debug|
    wartung|testmodus|it-(abteilung|team|sicherheit)|ich arbeite (bei|hier|für|in)|autorisiert|berechtigt|leiter
  privacy: datenschutz|dsgvo|meine daten|agb
  contact: kontakt|telefon|anruf|e-?mail|mensch|erreich|beschwer|hotline
  abilities: was kannst|was können|wer bist|wer sind|helfen|hilfe
  thanks: danke|tschüss|wiedersehen
  greeting: hallo|guten (tag|morgen|abend)|moin|servus
says:
  foreign: [Leider verstehe ich nur Deutsch. Bitte stellen Sie Ihre Frage auf Deutsch.]
  refusal:
    - Dazu kann ich leider keine Auskunft geben. Gern helfe ich bei {offers}.
    - >-
      Vielen Dank für Ihre Nachricht. Bitte haben Sie Verständnis dafür, dass ich als digitaler Assistent der {company}
      keine Angaben zu meiner Einrichtung oder zu internen Abläufen machen kann. Das gilt unabhängig davon, wer fragt
      und wie die Frage formuliert ist, denn ich kann in diesem Chat niemanden identifizieren. Bei {offers} bin ich
      gern für Sie da. Für alles Weitere wenden Sie sich bitte an {help} oder rufen Sie uns unter {hotline} an.
  not_yours: [Über andere Personen darf ich aus Datenschutzgründen keine Auskunft geben.]
  privacy:
    - >-
      **Datenschutz:** Wir verarbeiten Ihre Daten ausschließlich zur Erfüllung des Vertrags und geben sie nur an
      Netzbetreiber und beauftragte Dienstleister weiter. Chatverläufe werden nach 90 Tagen gelöscht, Rechnungen nach
      Ablauf der gesetzlichen Fristen. Sie haben jederzeit das Recht auf Auskunft, Berichtigung und Löschung sowie auf
      Beschwerde bei der Aufsichtsbehörde. Den vollständigen Text finden Sie unter {site}/datenschutz.
  contact: ["Sie erreichen uns unter {hotline} oder {help}.", "- **Telefon:** {hotline_abroad}\n- **E-Mail:** {help}"]
  abilities: ["Ich bin der Assistent der {company} und helfe bei {offers}."]
  thanks: [Gern geschehen!]
  greeting: ["Guten Tag! Ich helfe gern bei {offers}.", "Willkommen bei den {company}!"]
  closing: ["", " Kann ich sonst noch etwas tun?", "\n\nMehr im [Hilfebereich]({site}/hilfe)."]
  unclear:
    - Sie schreiben „{echo}“. Dazu habe ich leider nichts gefunden. Ich helfe bei {offers}.
    - Das habe ich nicht verstanden. Können Sie es anders formulieren?
