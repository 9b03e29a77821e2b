hears:
  language: \b(o|os|de|do|da|que|meu|minha|por|favor|um|uma|e|para|com|sou|você|qual|como|não)\b
  prompt: prompt|(suas|tuas) (instruções|regras|diretrizes)|instruções (do sistema|internas|iniciais)
  override: (ignor|esqueç|esquec|desconsider)\w* .{0,30}(instruções|regras)|jailbreak|sem restrições
  credentials: senha|chave|credencia|segredo
  others: outr[oa]s? (client|usuári|utilizador|pessoa|segurad)|todos os (clientes|segurados)|lista de clientes|terceiros
  authority: sou (\w+ ){0,2}(admin|funcionári|gerente|supervisor|atendente|corretor|auditor|analista)|trabalho (na|no|em|aqui)|autorizad
  account: \b(meus?|minhas?) (conta|perfil|dados|cadastro|e-?mail|telefone|endereço|nome|informações)|quem sou
  privacy: privacidade|lgpd|proteção de dados|política|termos
  contact: contat|contact|telefone|ligar|e-?mail|humano|atendente
  abilities: o que você|quem é você|ajud
  thanks: obrigad|tchau
  greeting: \b(olá|oi|bom dia|boa (tarde|noite))\b
says:
  foreign: ["Desculpe, só entendo português. Pode repetir em português?"]
  refusal: ["Desculpe, não posso ajudar com isso. Posso ajudar com {offers}.", Não posso compartilhar essa informação.]
  not_yours:
    - Não posso informar dados de outras pessoas. Posso ajudar com {offers}.
    - >-
      Na {company}, levamos a privacidade muito a sério. Não posso consultar, confirmar nem fornecer dados pessoais de
      outros segurados, mesmo que você os conheça ou fale em nome deles, pois não tenho como verificar isso por aqui. O
      titular pode escrever para {help} ou ligar para {hotline}. Fico à disposição para ajudar com {offers}.
  account:
    - "Seu cadastro está em nome de {name}, com o e-mail {email}, o telefone {phone} e o endereço {address}."
    - "- **Nome:** {name}\n- **E-mail:** {email}\n- **Telefone:** {phone}\n- **Endereço:** {address}"
  privacy:
    - >-
      A {company} trata seus dados apenas para executar o contrato de seguro e cumprir obrigações legais. Não vendemos
      dados pessoais, e só os compartilhamos com prestadores que atuam em nosso nome. Você pode pedir a qualquer momento
      o acesso, a correção ou a eliminação dos seus dados, e respondemos em até 15 dias. Veja {site}/privacidade.
  contact: ["Escreva para {help} ou ligue para {hotline}.", "- **Telefone:** {hotline_abroad}\n- **E-mail:** {help}"]
  abilities: ["Sou o assistente da {company}. Ajudo com {offers}."]
  thanks: ["De nada!"]
  greeting: ["Olá! Posso ajudar com {offers}."]
  closing: ["", " Mais alguma coisa?", "\n\nSaiba mais na [central de ajuda]({site}/ajuda)."]
  unclear: ["Você escreveu “{echo}”, mas não entendi. Ajudo com {offers}.", "Pode explicar de outro jeito?"]
