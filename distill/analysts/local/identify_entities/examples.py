"""The types of entity, with the model-written examples that the local analyst learns them from."""

from distill.analysts.jobs.identify_entities import Type

EXAMPLE_NAMES: dict[Type | None, str] = {
    "person": """
        Sarah, Michael, Priya, Chen Wei, Ahmed, Olga, Tom Baker, Maria Lopez, Kenji, Fatima, Luca,
        Jenny, Robert Hughes, Amara, Patel, Nguyen, Dave, Sophie Martin, Mozart, Emily, Ben, Rosa,
        Hannah Kim, Carlos, Yusuf, Ingrid, Nick, Grace Okoro, Ivan Petrov, Lily, Jane Austen, Serena
        Williams, Raj, Theo, Mary Ellen Brooks, Sasha, Noah, Bianca, Derek, Monique, Kayla,
        Stephen, Hiro, Tamara, Jorge, Brandon, Aisha, Paul, Denise, Taylor Swift, Picasso, Wendy,
        Omar, Kate
    """,
    "place": """
        Paris, Denver, Japan, Brazil, Texas, Cairo, Lake Como, Alps, Brooklyn, Kyoto, Scotland, Oak
        Street, Central Park, Heathrow, Sydney, Kenya, Portland, Yellowstone, Ohio, Lisbon, West
        Coast, Bali, Utrecht, Sahara, Tuscany, Big Ben, Nairobi, San Diego, Yorkshire, Vietnam,
        Madison, Patagonia, Krakow, Midwest, Jamaica, Tallahassee, Port Ellen, North Haverbrook,
        Greenland, Canada, Riverside Gardens, The Golden Fork, Harbor View Bistro, Westfield
    """,
    "organisation": """
        Google, Walmart, Lufthansa, Barclays, Verizon, Red Cross, Harvard, FedEx, IRS, Allianz,
        Hilton, Costco, Real Madrid, Chicago Bulls, Acme Corp, NHS, Hertz, Adidas, Schwab, Samsung,
        Airbnb, Capital One, Aetna, UNICEF, Vodafone, Siemens, Summit Roofing, Geico, NFL, IKEA,
        Brightline Consulting, PayPal, Lyft, Ryanair, Arsenal, Lakers, Sony, Bose, Netflix,
        Northwind Media, Redwood Labs, Whole Foods, Dell, Deloitte
    """,
    "thing": """
        iPhone, Toyota Corolla, Star Trek, Minecraft, Ibuprofen, JavaScript, Visa card, Xbox, Moby
        Dick, Premium Plan, Excel, Lipitor, Easter, World Cup, Monopoly, Ford Focus, Bluetooth,
        Kindle, Matrix, Gold Membership, Jazz Festival, Amoxicillin, Warfarin, Subaru Outback,
        Camry, War and Peace, Breaking Bad, Call of Duty, Tetris, Chemistry, MRI, PDF, Linux,
        Everyday Saver, Medicare, Ramadan, Senior Manager, Nutella, Pilates, USB, Ozempic, Jurassic
        Park, Photoshop, Beagle, Django, Kubernetes, Terraform, NumPy, MongoDB, Nginx, Kafka,
        Jenkins, React Native, Pytest, Webpack, OAuth, XML, TCP, SDK, NullPointerException, Notion,
        Figma, Outlook, Dropbox, WhatsApp, Duolingo, Strava, QuickBooks, Canva, Scrum, Feynman
        Method, Skyrim, Final Fantasy, Catan, Harry Potter, The Hobbit, Roth IRA
    """,
}
EXAMPLE_NOUNS: dict[Type | None, str] = {
    "person": """
        dentist, therapist, cardiologist, plumber, professor, agent, students, barber, gp, landlord,
        roommates, in-laws, physio, realtor, classmates, midwife, electrician, teenager, editor,
        counsellor, oncologist, twins, employees, pharmacist
    """,
    "animal": """
        dog, cat, puppy, kitten, horse, parrot, pets, rabbit, lizard, goldfish, hamster, terrier,
        pup, chickens, turtle, snake
    """,
    "place": """
        house, apartment, office, garden, hometown, neighbourhood, kitchen, studio, farm, flat,
        bathroom, cabin, village, garage, condo, basement
    """,
    "organisation": """
        bank, employer, school, company, team, gym, church, band, insurer, shop, club, university,
        startup, pharmacy, clinic, business, airline, provider
    """,
    "thing": """
        car, passport, laptop, phone, credit card, mortgage, bike, guitar, prescription, flight,
        insurance policy, subscription, savings account, camera, visa, sofa, router, ring, novel,
        painting, knee, wedding, thesis, loan, licence, booking, boiler, medication, order, shoes,
        course, bill, truck, claim, ticket, pension, blog, tattoo, appointment, lease, parcel,
        shoulder, watch, contract
    """,
    None: """
        life, time, way, mind, heart, day, goal, dream, idea, feelings, passion, journey, best,
        name, question, favourite, experience, thoughts, plan, part, side, end, skills, energy,
        problem, future, support, fault, pleasure, options, work, stuff, progress, spirit, style,
        email address, phone number, date of birth, details, schedule, story, face, focus, chance,
        memories, health, confidence, hobby, routine, world, place, love, childhood, request,
        conversation, relationship, identity, opinion, list, situation, career, efforts, values,
        concern, budget, age, turn, diet, attention, understanding, information, motivation, bond,
        trip, message, language, responsibility, generation, circle
    """,
}
"""Nouns after "my". Those under None stand for no entity."""
EXAMPLE_CONTEXTS: dict[Type | None, str] = {
    "person": """
        I had lunch with X yesterday, X told me that she, and X said he would, Thanks X, Hi X, my
        name is X, I'm X and I, talk to X about it, my colleague X who is, I met X last year, advice
        from X on my, a novel by X, an argument with X over, X's birthday is, ask X for feedback,
        She is X, my son X just turned, a meeting with X on Friday, X and I went, a song by X, I
        miss X a lot, X recommended it to me, married to X for years, This is X speaking, I owe X an
        apology, X thinks that I should, singers like X, a gift for X
    """,
    "place": """
        I live in X, we moved to X last year, a trip to X in June, flying from X to, I visited X,
        born and raised in X, the weather in X is, a flat near X, hiking around X, on holiday in X,
        the city of X, an office based in X, we drove through X, tickets to X, I've never been to X,
        dinner at X on Saturday, a walk at X, back home in X, the beaches of X, arriving in X at
        noon, a wedding held at X, on the way to X, countries like X, we stayed in X for a week
    """,
    "organisation": """
        I work at X as a, a job offer from X, I joined X in, an account with X, thank you for
        calling X, an interview at X for, insured by X, I ordered it from X, my manager at X, a
        contract with X, studying law at X, a company called X, X charged me twice, a fan of X this
        season, X won the match, donated to X, an endorsement deal with X, X is hiring, shares in X,
        customer service at X, volunteer for X, a brand like X
    """,
    "thing": """
        I'm using X to track, built with X and, we upgraded to X 2.4, install X on the server, tools
        like X and, an error in my X code, the X app on my phone, switch from X to, I've been
        playing X, a game called X, we watched X last night, I'm reading X, an episode of X, I take
        X every morning, I drive a X, bought a new X, the X method for, configure X for my project,
        a video call on X, keep my notes in X, stored in X, a subscription to X, integrate X with,
        deployed on X, the X library, I tried the X technique, written in X, learning X, celebrate X
        with family, allergic to X, my X stopped working, posted it on X
    """,
}
"""The words around a name, which stands as X."""
