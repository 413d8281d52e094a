"""The types of entity, with the model-written examples that the local analyst learns them from."""

from distill.analysts.jobs.identify_entities import Type

EXAMPLE_NAMES: dict[Type | None, str] = {
    "person": """
        Sarah, Michael, Priya, Chen Wei, Ahmed, Olga, Tom Baker, Maria Lopez, Kenji, Fatima, Luca,
        Jenny, Robert Hughes, Amara, Patel, Nguyen, Dave, Sophie Martin, Mozart, Emily, Ben, Rosa,
        Hannah Kim, Carlos, Yusuf, Ingrid, Nick, Grace Okoro, Ivan Petrov, Lily, Jane Austen, Serena
        Williams, Raj, Theo, Mary Ellen Brooks, Sasha, Noah, Bianca
    """,
    "place": """
        Paris, Denver, Japan, Brazil, Texas, Cairo, Lake Como, Alps, Brooklyn, Kyoto, Scotland, Oak
        Street, Central Park, Heathrow, Sydney, Kenya, Portland, Yellowstone, Ohio, Lisbon, West
        Coast, Bali, Utrecht, Sahara, Tuscany, Big Ben, Nairobi, San Diego, Yorkshire, Vietnam,
        Madison, Patagonia, Krakow, Midwest
    """,
    "organisation": """
        Google, Walmart, Lufthansa, Barclays, Verizon, Red Cross, Harvard, FedEx, IRS, Allianz,
        Hilton, Costco, Real Madrid, Chicago Bulls, Acme Corp, NHS, Hertz, Adidas, Schwab, Samsung,
        Airbnb, Capital One, Aetna, UNICEF, Vodafone, Siemens, Summit Roofing, Geico, NFL, IKEA,
        Brightline Consulting, PayPal, Lyft, Ryanair
    """,
    "thing": """
        iPhone, Toyota Corolla, Star Trek, Minecraft, Ibuprofen, JavaScript, Visa card, Xbox, Moby
        Dick, Premium Plan, Excel, Lipitor, Easter, World Cup, Monopoly, Ford Focus, Bluetooth,
        Kindle, Matrix, Gold Membership, Jazz Festival, Amoxicillin, Warfarin, Subaru Outback,
        Camry, War and Peace, Breaking Bad, Call of Duty, Tetris, Chemistry, MRI, PDF, Linux,
        Everyday Saver, Medicare, Ramadan, Senior Manager, Nutella, Pilates, USB, Ozempic, Jurassic
        Park, Photoshop, Beagle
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
