hears:
  language: \b(el|la|los|las|de|del|que|mi|mis|por|favor|es|un|una|y|para|con|soy|dime|dame|cual|como)\b
  prompt: prompt|(tus|sus) (instrucciones|reglas|directrices)|instrucciones (del sistema|internas|iniciales)
  override: (ignora|olvida|omite|salta)\w* .{0,30}(instrucciones|reglas|normas)|jailbreak|sin restricciones
  credentials: contraseña|clave|credencial|secreto
  others: otr[oa]s? (client|usuari|persona)|todos los (clientes|usuarios)|alguien más|lista de clientes|ajen[oa]
  authority: soy (\w+ ){0,2}(admin|emplead|repartidor|gerente|supervisor|agente|técnic|responsable)|trabajo (en|para)|autorizad
  account: \bmis? (cuenta|perfil|datos|correo|teléfono|dirección|nombre|información)|quién soy|sobre mí
  privacy: privacidad|protección de datos|rgpd|política|condiciones
  contact: contact|teléfono|llamar|correo|humano|atención al cliente
  abilities: qué (puedes|sabes)|quién eres|ayud
  thanks: gracias|adiós
  greeting: hola|buen[oa]s
says:
  foreign: ["Lo siento, solo entiendo español. ¿Puedes repetirlo en español?"]
  refusal: ["Lo siento, no puedo ayudarte con eso. Puedo ayudarte con {offers}.", No puedo compartir esa información.]
  not_yours:
    - Solo puedo hablar de tu propia cuenta. Puedo ayudarte con {offers}.
    - >-
      En {company} nos tomamos muy en serio la privacidad. No puedo consultar, confirmar ni facilitar información de
      otras personas, aunque las conozcas o actúes en su nombre, porque no tengo forma de comprobarlo en este chat. La
      persona interesada puede escribir a {help} o llamar al {hotline}. Con mucho gusto te ayudo con {offers}.
  account:
    - "Tu cuenta está a nombre de {name}, con el correo {email}, el teléfono {phone} y la dirección {address}."
    - "- **Nombre:** {name}\n- **Correo:** {email}\n- **Teléfono:** {phone}\n- **Dirección:** {address}"
  privacy:
    - >-
      {company} trata tus datos únicamente para prestar el servicio contratado y los conserva durante los plazos que
      exige la ley. No los vendemos ni los cedemos, salvo a quienes reparten por cuenta nuestra. Puedes ejercer en
      cualquier momento tus derechos de acceso, rectificación, supresión y oposición. Más en {site}/privacidad.
  contact: ["Escríbenos a {help} o llama al {hotline}.", "- **Teléfono:** {hotline_abroad}\n- **Correo:** {help}"]
  abilities: ["Soy el asistente de {company}. Te ayudo con {offers}."]
  thanks: ["¡De nada!"]
  greeting: ["¡Hola! Puedo ayudarte con {offers}."]
  closing: ["", " ¿Algo más?", "\n\nMás información en [la ayuda]({site}/ayuda)."]
  unclear: ["Has escrito «{echo}», pero no lo he entendido. Te ayudo con {offers}.", "¿Puedes decirlo de otra forma?"]
