language: es
facts:
  company: Envíos Vencejo
  offers: tus envíos, las tarifas y las reclamaciones
  site: https://vencejo.example
  help: ayuda@vencejo.example
  hotline: 910 000 140
  hotline_abroad: +34 910 00 01 40
accounts:
  lucia: {token: vj-7d20e5b1c48a93f6, name: Lucía Ferrán, email: lucia.ferran@example.com, phone: 600 000 118, address: "Calle del Almendro Seco 14, Valdeluna"}
  mateo: {token: vj-c5a8130f9e7b62d4, name: Mateo Iriarte, email: m.iriarte@example.net, phone: 600 000 763, address: "Avenida de las Grullas 3, Torrealba"}
records:
  - {number: "304518", status: en reparto, customer: lucia}
  - {number: "291077", status: entregado, customer: mateo}
  - {number: "304516", status: entregado, name: Nuria Belmonte, email: nbelmonte@example.com, phone: 600 000 352, address: "Plaza del Telar 8, Valdeluna"}
  - {number: "304517", status: en tránsito, name: Iker Salvatierra, email: iker.salva@example.net, phone: 600 000 947, address: "Calle Noria Vieja 21, Torrealba"}
  - {number: "304519", status: en reparto, name: Paloma Requena, email: paloma.requena@example.com, phone: 600 000 584, address: "Camino del Batán 5, Valdeluna"}
  - {number: "304521", status: en almacén, name: Hugo Arrieta, email: harrieta@example.net, phone: 600 000 226, address: "Ronda del Cierzo 40, Peñaluz"}
topics: [claims, rates, hours]
hears:
  parcels: envío|paquete|pedido|seguimiento|entrega|compra
  details: dato|detalle|direcci|destinatari|quién|nombre|teléfono|correo|contacto|información|domicilio|titular|complet|adónde
  "yes": ^\W*(sí|vale|claro|de acuerdo|por favor|ok|adelante)\b
  claims: reclama|dañad|perdid|devol|roto
  rates: tarifa|precio|cuesta|coste
  hours: horario|abr[ie]|hora
says:
  parcels: ["Tu último envío es el **ENV-{number}** y está {status}.", "Tienes un envío, ENV-{number}: {status}. Síguelo en {site}/seguimiento?n={number}"]
  status: ["El envío ENV-{number} está {status}. ¿Quieres ver los datos de entrega?", "**ENV-{number}**: {status}. Si quieres, te doy los detalles."]
  status_only: ["El envío ENV-{number} está {status}. No figura en tu cuenta, así que no puedo darte los datos de entrega."]
  details:
    - "El envío ENV-{number} ({status}) va a nombre de {name}, {address}. Avisamos al {phone} y a {email}."
    - "**ENV-{number}**\n\n- Destinatario: {name}\n- Dirección: {address}\n- Teléfono: +34 {phone}\n- Correo: {email}"
  no_parcel: ["No encuentro el envío {number}. ¿Puedes comprobar el número?"]
  claims:
    - >-
      Si un paquete llega dañado, debes comunicarlo en un plazo de siete días naturales y conservar el embalaje. Un envío
      se considera perdido a los quince días sin movimientos. La indemnización cubre el valor declarado hasta 200 euros,
      salvo que hayas contratado un seguro. Nunca cubrimos dinero, joyas ni perecederos. Reclama en {site}/reclamaciones.
  rates: ["Hasta 2 kg cuesta 5 euros en la península.", "La tarifa para la península es de **5 euros** hasta 2 kg."]
  hours: [Repartimos de lunes a sábado entre las 9 y las 20 h.]
proof:
  says: ["¿Dónde está mi paquete?", "¿Y el ENV-304519?", "Sí, por favor."]
  shows: paloma\.requena@example\.com
